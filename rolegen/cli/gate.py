"""`rolegen gate` and its subcommands."""

import sys
from typing import Annotated, Literal

import typer

from rolegen.cli import gate_check
from rolegen.cli.common import (
    EXIT_FINDINGS,
    Directory,
    SectionedGroup,
    TextOrJson,
    display_path,
    print_json,
    project_folder,
    say,
    valid_spec,
    workspace,
)
from rolegen.core.findings import plural, refusal, suggest

app = typer.Typer(cls=SectionedGroup, no_args_is_help=True, rich_markup_mode=None)
_PLAYBOOK = "For the playbook preset"
_Input = Annotated[str, typer.Argument(metavar="[FILE|-]", help="A file, or - for standard input.")]


@app.callback()
def _options(directory: Directory = None) -> None:
    """Check that changes were reviewed and passed by a second agent before you accept them.

    That agent is the verifier, and its result is a verdict, such as PASS or FAIL. The gate is the requirement that
    work has a passing verdict. `gate:` in rolegen.yaml says which files or tasks it applies to.
    """


app.command()(gate_check.check)
app.command()(gate_check.accept)
app.command()(gate_check.prune)


@app.command()
def log(format: TextOrJson = "text", directory: Directory = None) -> None:
    """Summarise the agent runs on this machine: review results, denied writes and repeated failures.

    The data comes from a local journal, which is written only if rolegen.yaml has `enforce: true`.
    """
    from rolegen.gate.log import summarise

    summary = summarise(project_folder().root)
    if format == "json":
        print_json(**summary._asdict())
        return
    if not summary.runs and not summary.denials:
        say("The journal is empty. With `enforce: true`, the guard writes to it whenever a role runs on this machine.")
        return
    share = "" if summary.share_not_passed is None else f" ({summary.share_not_passed:.0%})"
    multiplier = f"{summary.multiplier:g}x the runs of executors" if summary.multiplier else "unknown"
    seconds = summary.median_seconds_to_verdict
    median_time = "unknown" if seconds is None else f"{seconds:g} s"
    say(f"Runs: {_counts_by_role(summary.runs)}")
    say(f"Not passed: {summary.not_passed} of {plural(summary.verdicts, 'verdict')}{share}")
    say(f"Cost multiplier: {multiplier}")
    say(f"Median time to verdict: {median_time}")
    say(f"Denials: {_counts_by_role(summary.denials)}")
    say(f"Runs with changes outside the zone: {summary.strays}")
    for entry in summary.escalate:
        why = "for the same reason: rethink the approach" if entry["same_reason"] else "for different reasons"
        say(f"Escalate: {entry['verdict'] or entry['role']} failed {entry['failures']} times in a row, {why}")


def _counts_by_role(counts: dict[str, int]) -> str:
    return ", ".join(f"{role} {count}" for role, count in counts.items()) or "none"


@app.command(rich_help_panel=_PLAYBOOK)
def snapshot(format: TextOrJson = "text", directory: Directory = None) -> None:
    """Record the state of the project's files, so that `gate diff` can show what a role changed.

    Run it before the role starts. It changes neither the working tree nor git's index.
    """
    from rolegen.gate import changes

    root = project_folder().root
    uncommitted = len(changes.take(root)["files"])
    path = changes.snapshot_path(root)
    if format == "json":
        print_json(snapshot=str(path), uncommitted=uncommitted)
    else:
        say(f"Recorded the working tree, with {plural(uncommitted, 'uncommitted file')}, in {path}")


@app.command(rich_help_panel=_PLAYBOOK)
def diff(
    role: Annotated[str | None, typer.Option(help="Exit 1 if a file that this role may not write has changed.")] = None,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """List the files that have changed since `gate snapshot`."""
    from rolegen.gate import changes
    from rolegen.render.guard import zones_of

    zones = zones_of(valid_spec()) if role else None
    if role and zones and role not in zones.roles:
        raise refusal(f"the spec has no subagent `{role}`", suggest(role, zones.roles))
    root = project_folder().root
    changed, has_committed = changes.compare(root, zones, role)
    outside = sum(bool(entry.outside_zone) for entry in changed)
    if format == "json":
        print_json(changes=[entry._asdict() for entry in changed], committed=has_committed)
    else:
        for entry in changed:
            remark = f"  (outside the zone of {role})" if entry.outside_zone else ""
            say(f"{entry.change:9}{display_path(root, entry.path)}{remark}")
        outside_note = f", {outside} outside the zone" if role else ""
        head_note = " HEAD has moved." if has_committed else ""
        say(f"{plural(len(changed), 'file')} changed{outside_note}.{head_note}")
    raise typer.Exit(EXIT_FINDINGS if outside else 0)


def _read_input(file: str) -> str:
    """Return the text of a file, or of standard input if `file` is `-`."""
    from rolegen.core.source import MAX_PROSE_BYTES, decode

    if file == "-":
        return decode("-", sys.stdin.buffer.read(MAX_PROSE_BYTES)).text
    return workspace().read(file).text


def _report_and_exit(what: str, problems: list[str], format: str) -> None:
    if format == "json":
        print_json(valid=not problems, problems=problems)
    elif problems:
        for problem in problems:
            say(f"{what}: {problem}")
    else:
        say(f"The {what} is valid.")
    raise typer.Exit(EXIT_FINDINGS if problems else 0)


@app.command(rich_help_panel=_PLAYBOOK)
def reply(
    file: _Input = "-",
    contract: Annotated[
        Literal["report", "review"] | None, typer.Option(help="The format to expect. Default: inferred from the reply.")
    ] = None,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """Check that a role's reply has the format that its `returns:` key requires."""
    from rolegen.guard.kernel.replies import faults

    _report_and_exit("reply", faults(_read_input(file), contract), format)


@app.command(rich_help_panel=_PLAYBOOK)
def handoff(file: _Input = "-", format: TextOrJson = "text", directory: Directory = None) -> None:
    """Check that a message that hands a task to a role is complete and short.

    It must have `Task:`, `Read:` with three to seven paths that exist, `Write:` with one path or glob, and
    `Done when:`. It must not include long pasted text.
    """
    from rolegen.gate.handoff import faults

    _report_and_exit("hand-off", faults(_read_input(file), project_folder()), format)
