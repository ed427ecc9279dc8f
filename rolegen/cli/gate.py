"""`rolegen gate …`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import FINDINGS, Directory, TextOrJson, emit, project_folder, say, shown, valid_spec, workspace
from rolegen.cli.sections import SectionedGroup
from rolegen.core.findings import plural, refusal, suggest

app = typer.Typer(cls=SectionedGroup, no_args_is_help=True, rich_markup_mode=None)
_PLAYBOOK = "For the playbook preset"
_Input = Annotated[str, typer.Argument(metavar="[FILE|-]", help="A file, or - for standard input.")]


@app.callback()
def _options(directory: Directory = None) -> None:
    """Hold tasks to their verdicts, and agents to their contracts."""


@app.command()
def check(
    files: Annotated[list[Path] | None, typer.Argument(help="Tasks or covered files. Default: all.")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Judge what was accepted or changed since REF. Default: HEAD.")
    ] = None,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """Exit 1 unless every accepted task, and every changed file that the gate covers, has a fresh pass."""
    from rolegen.gate import covered, report, tasks
    from rolegen.gate.check import Gate

    spec = valid_spec()
    gate = Gate(spec, since)
    named = list(dict.fromkeys(tasks.named_task(spec, file) for file in files or ()))
    work = [path for path in named if tasks.is_covered(spec, path)]
    on_tasks = list(gate.rulings([path for path in named if path not in work] if named else None))
    on_files = covered.rulings(gate, work if named else covered.changed_files(gate))
    if format == "json":
        emit(
            tasks=[{"passed": not ruling.condition, **ruling._asdict()} for ruling in on_tasks],
            files=[{"passed": not ruling.condition, **ruling._asdict()} for ruling in on_files],
        )
    else:
        for line in report.lines(spec, on_tasks, on_files, lambda path: shown(spec.root, path)):
            say(line)
    is_closed = any(ruling.condition for ruling in on_tasks) or any(ruling.condition for ruling in on_files)
    raise typer.Exit(FINDINGS if is_closed else 0)


@app.command()
def accept(
    files: Annotated[list[Path], typer.Argument(help="A task, its verdict, or covered files.")],
    reason: Annotated[str, typer.Option(help="Why you accept it. It is committed.")],
    directory: Directory = None,
) -> None:
    """Record a person's sign-off in place of a verifier's receipt. The guard denies this to agents."""
    from rolegen.gate import tasks
    from rolegen.gate.accept import sign_off
    from rolegen.gate.check import Gate
    from rolegen.runtime.kernel.zones import RECEIPTS

    if not reason.strip():
        raise refusal("the reason is empty", "say what you checked yourself")
    spec = valid_spec()
    gate = Gate(spec)
    for path in [tasks.named_task(spec, file) for file in files]:
        name = sign_off(gate, path, reason.strip())
        say(f"Signed off {shown(spec.root, path)}. Commit {shown(spec.root, f'{RECEIPTS}/{name}')}.")


@app.command()
def log(format: TextOrJson = "text", directory: Directory = None) -> None:
    """Sum up the local journal: what the gate costs, what it catches, and where to escalate."""
    from rolegen.gate.log import summarise

    found = summarise(project_folder().root)
    if format == "json":
        emit(**found._asdict())
        return
    if not found.runs and not found.denials:
        say("The journal is empty. The guard fills it, once the spec has `enforce: true`.")
        return
    share = "" if found.share_not_passed is None else f" ({found.share_not_passed:.0%})"
    wait = found.median_seconds_to_verdict
    say("Runs: " + (", ".join(f"{role} {count}" for role, count in found.runs.items()) or "none"))
    say(f"Not passed: {found.not_passed} of {plural(found.verdicts, 'verdict')}{share}")
    say(f"Cost multiplier: {f'{found.multiplier:g}x the runs of executors' if found.multiplier else 'unknown'}")
    say(f"Median time to verdict: {'unknown' if wait is None else f'{wait:g} s'}")
    say("Denials: " + (", ".join(f"{role} {count}" for role, count in found.denials.items()) or "none"))
    say(f"Runs with changes outside the zone: {found.strays}")
    for entry in found.escalate:
        why = "for the same reason: go up a level" if entry["same_reason"] else "for different reasons"
        say(f"Escalate: {entry['verdict'] or entry['role']} failed {entry['failures']} times running, {why}")


@app.command(rich_help_panel=_PLAYBOOK)
def snapshot(format: TextOrJson = "text", directory: Directory = None) -> None:
    """Record the tree before a writer starts. It alters neither the tree nor the index."""
    from rolegen.gate import changes

    root = project_folder().root
    dirty, path = len(changes.take(root)["files"]), changes.snapshot_path(root)
    if format == "json":
        emit(snapshot=str(path), uncommitted=dirty)
    else:
        say(f"Recorded the tree, with {plural(dirty, 'uncommitted file')}, in {path}")


@app.command(rich_help_panel=_PLAYBOOK)
def diff(
    role: Annotated[str | None, typer.Option(help="Exit 1 if a change lies outside this role's zone.")] = None,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """List what has changed since the snapshot."""
    from rolegen.gate import changes
    from rolegen.render.guard import zones_of

    zones = zones_of(valid_spec()) if role else None
    if role and zones and role not in zones.roles:
        raise refusal(f"the spec has no subagent `{role}`", suggest(role, zones.roles))
    root = project_folder().root
    changed, has_committed = changes.compare(root, zones, role)
    outside = sum(bool(entry.outside_zone) for entry in changed)
    if format == "json":
        emit(changes=[entry._asdict() for entry in changed], committed=has_committed)
    else:
        for entry in changed:
            say(
                f"{entry.change:9}{shown(root, entry.path)}"
                + (f"  (outside the zone of {role})" if entry.outside_zone else "")
            )
        tail = (f", {outside} outside the zone" if role else "") + (". HEAD has moved." if has_committed else ".")
        say(f"{plural(len(changed), 'file')} changed{tail}")
    raise typer.Exit(FINDINGS if outside else 0)


def _read(file: str) -> str:
    from rolegen.core.source import MAX_PROSE_BYTES, decode

    return (decode("-", sys.stdin.buffer.read(MAX_PROSE_BYTES)) if file == "-" else workspace().read(file)).text


def _conclude(what: str, problems: list[str], format: str) -> None:
    if format == "json":
        emit(valid=not problems, problems=problems)
    else:
        for line in [f"{what}: {problem}" for problem in problems] or [f"The {what} is in order."]:
            say(line)
    raise typer.Exit(FINDINGS if problems else 0)


@app.command(rich_help_panel=_PLAYBOOK)
def reply(
    file: _Input = "-",
    contract: Annotated[
        Literal["report", "review"] | None, typer.Option(help="Default: by the reply's labels.")
    ] = None,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """Check a role's reply against the return contract."""
    from rolegen.runtime.kernel.replies import faults

    _conclude("reply", faults(_read(file), contract), format)


@app.command(rich_help_panel=_PLAYBOOK)
def handoff(file: _Input = "-", format: TextOrJson = "text", directory: Directory = None) -> None:
    """Check a hand-off: three to seven paths that exist, one zone, a condition, and no long paste."""
    from rolegen.gate.handoff import faults

    _conclude("hand-off", faults(_read(file), project_folder()), format)
