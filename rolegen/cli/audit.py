"""`rolegen audit`."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rolegen.cli.common import (
    EXIT_FINDINGS,
    Directory,
    Targets,
    client_names,
    paint,
    print_json,
    progress,
    say,
    workspace,
)
from rolegen.core.findings import refusal

if TYPE_CHECKING:
    from rolegen.audit.model import Audit

_LIVE_HELP = (
    "Also start each installed client in a temporary copy of the project, and call the verifier with a scripted model. "
    "This needs no account and spends no tokens, but it runs the project's hooks."
)
_DUCKS_HELP = (
    "Also test the verifier on sample work: it must fail a broken sample and pass a correct one. "
    "This uses your own client and model, and spends tokens."
)
_ROUTING_HELP = (
    "Give sample requests to the main agent, and see which role it calls. "
    "This uses your own client and model, and spends tokens."
)
_DUCK_DIR_HELP = "Your own sample work for --ducks: a folder that contains broken/ and clean/."
_TIMEOUT_HELP = "The time limit for one run of a client, in seconds. Default: 90, or 600 with --ducks or --routing."
_SINCE_HELP = "Require a passing verdict for the files in `gate.covers` that changed after COMMIT."
_FOLDERS_HELP = "Checkouts to audit and lint in parallel, with an answer for each. Default: this project."
_FETCH_HELP = "With DIR, use the network to see whether the pins of shared roles are behind."


def audit(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="[DIR]...", help=_FOLDERS_HELP)] = None,
    live: Annotated[bool, typer.Option("--live", help=_LIVE_HELP)] = False,
    ducks: Annotated[bool, typer.Option("--ducks", help=_DUCKS_HELP)] = False,
    duck_dir: Annotated[Path | None, typer.Option(help=_DUCK_DIR_HELP)] = None,
    routing: Annotated[bool, typer.Option("--routing", help=_ROUTING_HELP)] = False,
    runs: Annotated[int, typer.Option(min=1, max=50, help="How often --routing tries each request.")] = 3,
    request: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A request for --routing. May be repeated.")
    ] = None,
    expect: Annotated[str | None, typer.Option(metavar="ROLE", help="The role that --request should call.")] = None,
    target: Targets = None,
    timeout: Annotated[float | None, typer.Option(min=0, help=_TIMEOUT_HELP)] = None,
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="The output format.")] = "text",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Also show advice, and every check.")] = False,
    since: Annotated[str | None, typer.Option(metavar="COMMIT", help=_SINCE_HELP)] = None,
    fetch: Annotated[bool, typer.Option("--fetch", help=_FETCH_HELP)] = False,
    directory: Directory = None,
) -> None:
    """Check that the role that reviews finished work (the verifier) is really being called.

    It reads the project, its git history, and the conversation logs that coding agents keep on this machine.
    The first line is the answer: yes, no, or cannot tell.
    It changes nothing in the project, and exits 1 if a check fails.
    """
    from rolegen.project.history import GitAnswers
    from rolegen.project.root import project_root

    answers = None if folders else GitAnswers(project_root(workspace()))
    if answers:  # Git lists the commits while Python imports the rest.
        answers.read_history_ahead()
    from rolegen.audit import report, run
    from rolegen.project.load import whole_project

    targets = client_names(target)
    if folders and (live or ducks or duck_dir or routing or request or expect):
        hint = "run them in one project at a time, with -C DIR"
        raise refusal("--live, --ducks and --routing do not work with a list of checkouts", hint)
    if fetch and not folders:
        raise refusal("--fetch works only with a list of checkouts", "run `rolegen audit . --fetch`")
    if bool(request) != bool(expect):
        raise refusal("--request and --expect belong together", "pass --request TEXT --expect ROLE")
    if answers is None:
        audits = _audit_checkouts(folders or [], targets, since, fetch)
    else:
        plan = run.Routing(runs, request or [], expect) if routing or request else None
        show = partial(say, stream=sys.stderr)
        options = run.Options(targets, since, live, ducks or bool(duck_dir), duck_dir, plan, timeout, show)
        project = whole_project(answers.workspace, local=True)
        project.history.answers = answers
        audits = {"": run.audit(project, options)}
    if format == "json":
        print_json(**report.as_json(audits))
    else:
        print(report.as_markdown(audits) if format == "markdown" else report.as_text(audits, paint(), verbose))
    raise typer.Exit(EXIT_FINDINGS if any(each.failures for each in audits.values()) else 0)


def _audit_checkouts(folders: list[Path], targets: list[str], since: str | None, fetch: bool) -> "dict[str, Audit]":
    """Return the audits by the name that the user gave. A checkout that is named twice is audited once."""
    from rolegen.audit.checkouts import audit_all, audit_checkout
    from rolegen.audit.pins import add_pin_checks

    names: dict[Path, str] = {}
    for folder in folders:
        names.setdefault(Path(os.path.realpath(folder)), folder.as_posix())
    with progress("Auditing checkouts") as show:
        audits = audit_all(list(names), partial(audit_checkout, targets=targets, since=since), show)
        add_pin_checks(audits, fetch, show)
    return {names[root]: audit for root, audit in audits.items()}
