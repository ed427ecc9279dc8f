"""`rolegen init`."""

from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, say, workspace
from rolegen.core.files import apply


def init(
    preset: Annotated[
        Literal["pull-request", "starter", "gate", "playbook", "verify"],
        typer.Option(help="The way of working to start from. `pull-request` is the simplest: it needs no task files."),
    ] = "starter",
    lang: Annotated[Literal["en", "ru"], typer.Option(help="The language of the prompts.")] = "en",
    directory: Directory = None,
) -> None:
    """Write a spec with a working gate, whose zones fit the folders here. It never overwrites."""
    from rolegen.clients import CLIENTS
    from rolegen.render.starter import starter_files, targets_for

    project = workspace()
    changes = starter_files(project, preset, lang)
    apply(project.root, changes)
    for change in changes:
        say(f"wrote {change.path}")
    say("Next: check the `write` zones in rolegen.yaml, then run `rolegen render`.")
    if preset == "starter":
        say("No task files? The simplest gate is `rolegen init --preset pull-request`: one verifier, on changed files.")
    for name in targets_for(project):
        if step := CLIENTS[name].guard.hooks.trust_step:
            say(step)
