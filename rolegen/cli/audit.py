"""`rolegen audit`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import FINDINGS, Directory, Targets, client_names, emit, paint, say, workspace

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
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every check, in a table.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="Ask for verdicts on covered work after it.")
    ] = None,
    directory: Directory = None,
) -> None:
    """Check that the verifier is being called, and that the gate is real."""
    from rolegen.audit import report, run
    from rolegen.project.load import whole_project
    from rolegen.project.root import project_root

    options = run.Options(client_names(target), live, ducks, duck_dir, timeout, partial(say, stream=sys.stderr), since)
    checks, weeks = run.audit(whole_project(project_root(workspace()), local=True), options)
    if format == "json":
        emit(
            answer=report.answer(checks),
            checks=[check._asdict() for check in checks],
            weeks=[week._asdict() for week in weeks],
        )
    elif format == "markdown":
        print(report.as_markdown(checks, weeks))
    else:
        print(report.as_table(checks, paint()) if verbose else report.as_text(checks, paint()))
    raise typer.Exit(FINDINGS if any(check.status == "fail" for check in checks) else 0)
