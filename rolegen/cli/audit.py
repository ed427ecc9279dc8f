"""`rolegen audit`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import FINDINGS, Directory, Targets, client_names, emit, here, paint, say

_LIVE = "Also call the verifier on the real clients, with a scripted model in a scratch copy. "
_LIVE += "No account or tokens. It runs the project's hooks."
_DUCKS = (
    "Also give the verifier one broken and one clean piece of work, on your own client and model. It spends tokens."
)


def audit(
    live: Annotated[bool, typer.Option("--live", help=_LIVE)] = False,
    ducks: Annotated[bool, typer.Option("--ducks", help=_DUCKS)] = False,
    duck_dir: Annotated[Path | None, typer.Option(help="Your own ducks: a folder with broken/ and clean/.")] = None,
    target: Targets = None,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds for one run. Default: 90; ducks: 600.")] = None,
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="The output's form.")] = "text",
    directory: Directory = None,
) -> None:
    """Check that the verifier is still callable, and that the gate is real."""
    from rolegen.audit import report, run
    from rolegen.project.load import whole_project
    from rolegen.project.root import project_root

    options = run.Options(client_names(target), live, ducks, duck_dir, timeout, lambda text: say(text, sys.stderr))
    checks = run.audit(whole_project(project_root(here()), local=True), options)
    if format == "json":
        emit(checks=[check._asdict() for check in checks])
    else:
        print(report.as_markdown(checks) if format == "markdown" else report.as_text(checks, paint()))
    raise typer.Exit(FINDINGS if any(check.status == "fail" for check in checks) else 0)
