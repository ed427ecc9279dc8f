"""`rolegen init`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, say
from rolegen.core.files import apply


def init(
    lang: Annotated[Literal["en", "ru"], typer.Option(help="The language of the prompts.")] = "en",
    directory: Directory = None,
) -> None:
    """Write a spec with a working gate, whose zones fit the folders here. It never overwrites."""
    from rolegen.render.starter import starter_files

    root = Path.cwd().resolve()
    changes = starter_files(root, "starter", lang)
    apply(root, changes)
    for change in changes:
        say(f"wrote {change.path}")
    say("Next: check the `write` zones in rolegen.yaml, then run `rolegen render`.")
