"""`rolegen audit`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import EXIT_FINDINGS, Directory, Targets, client_names, paint, print_json, say, workspace

_LIVE_HELP = (
    "Also start each installed client in a temporary copy of the project, and call the verifier with a scripted model. "
    "This needs no account and spends no tokens, but it runs the project's hooks."
)
_DUCKS_HELP = (
    "Also test the verifier on sample work: it must fail a broken sample and pass a correct one. "
    "This uses your own client and model, and spends tokens."
)
_DUCK_DIR_HELP = "Your own sample work for --ducks: a folder that contains broken/ and clean/."
_TIMEOUT_HELP = "The time limit for one run of a client, in seconds. Default: 90, or 600 with --ducks."
_SINCE_HELP = "Require a passing verdict for the files in `gate.covers` that changed after COMMIT."


def audit(
    live: Annotated[bool, typer.Option("--live", help=_LIVE_HELP)] = False,
    ducks: Annotated[bool, typer.Option("--ducks", help=_DUCKS_HELP)] = False,
    duck_dir: Annotated[Path | None, typer.Option(help=_DUCK_DIR_HELP)] = None,
    target: Targets = None,
    timeout: Annotated[float | None, typer.Option(min=0, help=_TIMEOUT_HELP)] = None,
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="The output format.")] = "text",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every check, in a table.")] = False,
    since: Annotated[str | None, typer.Option(metavar="COMMIT", help=_SINCE_HELP)] = None,
    directory: Directory = None,
) -> None:
    """Check that the role that reviews finished work (the verifier) is really being called.

    It reads the project, its git history, and the conversation logs that coding agents keep on this machine.
    It changes nothing in the project, and exits 1 if a check fails.
    """
    from rolegen.audit import report, run
    from rolegen.project.load import whole_project
    from rolegen.project.root import project_root

    options = run.Options(client_names(target), live, ducks, duck_dir, timeout, partial(say, stream=sys.stderr), since)
    checks, weeks = run.audit(whole_project(project_root(workspace()), local=True), options)
    if format == "json":
        print_json(
            answer=report.answer(checks),
            checks=[check._asdict() for check in checks],
            weeks=[week._asdict() for week in weeks],
        )
    elif format == "markdown":
        print(report.as_markdown(checks, weeks))
    else:
        print(report.as_table(checks, paint()) if verbose else report.as_text(checks, paint()))
    raise typer.Exit(EXIT_FINDINGS if any(check.status == "fail" for check in checks) else 0)
