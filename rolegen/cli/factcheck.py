"""`rolegen factcheck`."""

import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolegen.cli.common import EXIT_FINDINGS, EXIT_REFUSED, Directory, Targets, client_names, say, workspace
from rolegen.cli.lint import Format, print_outcome, use_baseline
from rolegen.core.files import relative
from rolegen.core.findings import Finding, plural, refusal
from rolegen.core.words import estimate_tokens
from rolegen.core.workspace import WHY_PRIVATE

if TYPE_CHECKING:
    from rolegen.agents.factcheck.run import FactCheck


def factcheck(
    roles: Annotated[list[str] | None, typer.Argument(help="The roles to read. Default: those that are due.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Read every role, even if nothing has changed.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Read only what this branch may have made stale since it left REF."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be read, and spend nothing.")] = False,
    target: Targets = None,
    model: Annotated[str | None, typer.Option(help="The model to use. Default: the client's own choice.")] = None,
    timeout: Annotated[float, typer.Option(min=0, help="The time limit for one run of the client, in seconds.")] = 1200,
    brief: Annotated[bool, typer.Option("--brief", help="Print the brief, to give to an agent yourself.")] = False,
    part: Annotated[int | None, typer.Option(min=1, help="With --brief, print only this part.")] = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check and store the reply to a brief. `-` is standard input.")
    ] = None,
    dismiss: Annotated[
        str | None, typer.Option(metavar="ID", help="Reject a finding, by its id or as FILE:LINE. It needs --reason.")
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the finding is wrong.", show_default=False)] = "",
    format: Format = "text",
    directory: Directory = None,
) -> None:
    """Have your own coding agent find statements in roles that the code or the guidelines contradict.

    This spends tokens. rolegen checks the evidence of each finding, and stores it in .rolegen/factcheck/. Commit that
    folder, and `rolegen lint` reports the findings from then on without a model.

    In a pull request, use --since. It starts no client if the branch can affect no role.
    """
    from rolegen.agents.factcheck import run

    if sum(map(bool, (dry_run, brief, answers, dismiss))) > 1:
        raise refusal("--dry-run, --brief, --answers and --dismiss exclude each other", "use one of them")
    if since is not None and everything:
        raise refusal("--since and --all exclude each other", "use one of them")
    if part and not brief:
        raise refusal("--part needs --brief", "add --brief; --answers takes the reply to any part without it")
    if dismiss:
        if not reason.strip():
            raise refusal("--dismiss needs a reason", 'add --reason "…"')
        run.dismiss(workspace(), dismiss, reason.strip())
        say("Dismissed. Commit .rolegen/factcheck/.")
        return
    check = run.FactCheck(workspace(), roles or [], everything or bool(answers), since)
    for path in sorted(check.withheld):
        say(f"{relative(path, workspace().root)} is left out: {WHY_PRIVATE}.", sys.stderr)
    for skipped in check.skipped if brief or dry_run else ():
        say(f"not checked: {skipped}", sys.stderr)
    is_unaffected = since is not None and not check.skipped
    nothing = "No role is due: this branch changes nothing that one depends on." if is_unaffected else "No role is due."
    if dry_run:
        for name, why in check.reasons.items():
            say(f"{name}: {why}")
        say(f"Would read {_size(check)}." if check.reasons else nothing)
    elif not check.reasons:
        say(nothing + (" Name a role, or use --all." if brief and since is None else ""), sys.stderr)
        if not brief:
            _finish(check, format, since, is_complete=True)
    elif brief:
        _print_brief(check, part)
    elif answers:
        check.take_reply(_read_answers(answers))
        _finish(check, format, since, is_complete=bool(check.finished) and not check.still_due() and check.is_whole)
    else:
        _ask_client(check, client_names(target), model, timeout)
        _finish(check, format, since, is_complete=check.finished >= check.reasons.keys())


def _size(check: "FactCheck") -> str:
    parts = range(len(check.brief.parts))
    tokens = sum(estimate_tokens(check.brief.text(number)) for number in parts)
    return f"{plural(len(check.reasons), 'role')} in {plural(len(parts), 'run')}, with about {tokens:,} tokens of brief"


def _print_brief(check: "FactCheck", part: int | None) -> None:
    texts = check.hand_out(part)
    print("\n".join(texts), end="")
    if not texts:
        say(f"Part {part} has been read.", sys.stderr)
    elif len(texts) > 1:
        say(f"The brief has {len(texts)} parts. Give each to a new conversation; --part N prints one.", sys.stderr)


def _read_answers(file: Path) -> str:
    from rolegen.core.source import MAX_BYTES, text_of, to_lf

    data = sys.stdin.buffer.read(MAX_BYTES) if str(file) == "-" else workspace().read_bytes(str(file), MAX_BYTES)
    return to_lf(text_of(data))


def _ask_client(check: "FactCheck", targets: list[str], model: str | None, timeout: float) -> None:
    from rolegen.agents.runner import first_installed
    from rolegen.agents.scripted import DRIVERS

    chosen = dict.fromkeys(targets or (name for role in check.project.roles for name in role.clients))
    client = first_installed(chosen)
    if client is None:
        hint = f"choose one of {', '.join(DRIVERS)} with --target, or use `--brief` and `--answers` with any agent"
        raise refusal(f"rolegen cannot run {' or '.join(chosen)} here", hint)
    say(f"Reading {_size(check)}, on your own {client.name}. This spends tokens.", sys.stderr)
    check.ask(client, model, timeout, lambda line: say(line, sys.stderr))


def _place_of(found: Finding) -> str:
    return shlex.quote(f"{found.place.path}:{found.place.line}").replace("\\", "\\\\")


def _finish(check: "FactCheck", format: str, since: str | None, is_complete: bool) -> None:
    """Print what was read and the stored findings, and exit as lint does. An incomplete reading never exits 0."""
    from rolegen.core import rule_ids
    from rolegen.lint import engine
    from rolegen.lint.since import subtract_base

    for problem in check.problems:
        say(problem, sys.stderr)
    if check.reasons:
        findings = f"{plural(check.kept, 'finding')} kept, {check.dropped} dropped"
        say(f"{plural(len(check.finished), 'role')} read to the end; {findings}.", sys.stderr)
    outcome = engine.lint(workspace(), [], [rule_ids.CONTRADICTED_CLAIM])
    if since is not None:
        subtract_base(outcome, workspace(), since, [])
        outcome.roles = len(check.finished)
    use_baseline(outcome)
    if format == "github":  # What a job stores is thrown away, so an id would name nothing on the author's machine.
        outcome.findings = [
            found._replace(help=re.sub(r"(?<=--dismiss )\w+", _place_of(found), found.help))
            for found in outcome.findings
        ]
    outcome.skipped += check.skipped
    if unread := check.still_due():
        outcome.skipped.append(f"these roles are still due: {', '.join(unread)}")
    if is_complete or outcome.findings or format != "text":
        print_outcome(outcome, format, with_notes=True)
    if not is_complete:
        message = "The fact check is incomplete: a reply is missing or cut off, or has findings that were dropped."
        say(message, sys.stderr)
        if format == "github":
            print(f"::error title=factcheck::{message} See the log of this step.")
    if outcome.fails():
        raise typer.Exit(EXIT_FINDINGS)
    raise typer.Exit(0 if is_complete else EXIT_REFUSED)
