"""`rolegen init`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, say
from rolegen.core.files import apply


def init(
    preset: Annotated[
        Literal["starter", "gate", "playbook", "verify"], typer.Option(help="The way of working to start from.")
    ] = "starter",
    lang: Annotated[Literal["en", "ru"], typer.Option(help="The language of the prompts.")] = "en",
    directory: Directory = None,
) -> None:
    """Write a spec with a working gate, whose zones fit the folders here. It never overwrites."""
    from rolegen.clients import CLIENTS
    from rolegen.render.starter import starter_files

    root = Path.cwd().resolve()
    changes = starter_files(root, preset, lang)
    apply(root, changes)
    for change in changes:
        say(f"wrote {change.path}")
    say("Next: check the `write` zones in rolegen.yaml, then run `rolegen render`.")
    for client in CLIENTS.values():
        if client.hooks.trust_step:
            say(client.hooks.trust_step)
