"""The `called` and `calls` checks, which read each client's own records of its conversations in this project."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from rolegen.audit.activity import Activity
from rolegen.audit.arrival import arrival
from rolegen.audit.causes import why_not_called
from rolegen.audit.model import Check, Status, Verifier, is_required, limits
from rolegen.audit.static import StaticChecks
from rolegen.clients import CLIENTS
from rolegen.clients.records import Conversation, Records
from rolegen.core.findings import plural
from rolegen.gate.commits import is_exempt, known_changes
from rolegen.gate.receipts import path_of
from rolegen.guard.kernel import files, globs
from rolegen.guard.kernel.receipts import Receipt
from rolegen.guard.kernel.trees import read_versions
from rolegen.guard.kernel.work import Commit, read_log
from rolegen.project.model import Project

_MAX_EDITING_CONVERSATIONS = 20
_MAX_CHANGES = 15
_MAX_COMMITS = 150


class Evidence(NamedTuple):
    """What the repository shows of a verifier's work on the latest merged changes."""

    changes: int
    """How many merged changes were looked at. Those from before the verifier, and exempt ones, do not count."""
    judged: int
    failed: int
    """How many of the judged changes it failed at least once."""
    last: datetime | None
    """The time of its latest verdict."""


def evidence(activity: Activity, verifier: Verifier) -> Evidence:
    """Return the evidence from git and the receipts. It needs no record of a conversation."""
    last = max(activity.verdict_times[verifier.name], default=None)
    root, spec = str(activity.root), activity.project.spec
    if not activity.project.history.log:
        return Evidence(0, 0, 0, last)
    added = arrival(activity.project, verifier)
    since = ["HEAD"] if added is None else ["HEAD", "--not", added.id or "HEAD"]
    known = known_changes(activity.project.history)
    steps = read_log(root, "--first-parent", f"-{_MAX_COMMITS}", *since, known=known)
    merged = [step.parents[1] for step in steps if len(step.parents) > 1]
    tips = (
        {commit.id: commit for commit in read_log(root, "--no-walk", *merged, known=known)} if merged and spec else {}
    )
    own = {path_of(each): each for each in activity.receipts.all if _is_own(each, verifier, activity.project)}
    committed = activity.project.history.revisions

    results = []
    later: dict[tuple[str, str], list[Receipt]] = {}
    brought = [each for path, each in own.items() if path not in committed]
    for step in reversed(steps):
        brought += [own[path] for path, (before, _) in step.changes.items() if path in own and not before]
        brought += _without_receipts(activity, verifier, step) if not own else []
        work = {path: before for path, (before, _) in step.changes.items() if activity.is_work(path)}
        if not work:
            continue
        # A verdict is committed with its change, or after it. One on a branch of several commits judges them all.
        verdicts = [each for each in brought if not each.changes or any(map(each.change_of, work))]
        verdicts += [each for change in work.items() for each in later.get(change, ())]
        if verdicts or not is_exempt(tips.get(step.parents[-1], step) if len(step.parents) > 1 else step, spec):
            results.append([each.passed for each in verdicts])
        for receipt in brought:
            for path, change in receipt.changes.items():
                later.update({(path, before): [receipt] for before in change.before})
        brought = []
        if len(results) == _MAX_CHANGES:
            break
    return Evidence(len(results), sum(map(bool, results)), sum(not all(each) for each in results), last)


def _is_own(receipt: Receipt, verifier: Verifier, project: Project) -> bool:
    return receipt.is_by(verifier.name, verifier.verdict.file, [role.name for role in project.roles])


def _without_receipts(activity: Activity, verifier: Verifier, step: Commit) -> Iterator[Receipt]:
    """Yield a stand-in for each well-formed verdict file that a commit wrote."""
    glob = verifier.verdict.file
    written = [after for path, (_, after) in step.changes.items() if glob and globs.matches(glob, path)]
    for data in read_versions(str(activity.root), written).values():
        if (passed := verifier.is_pass(files.text_of(data))) is not None:
            yield Receipt(verifier.name, passed, {})


def _without_prefixes(calls: Counter[str], prefixes: list[str]) -> Counter[str]:
    """Return the call counts by plain role name. A client records a plugin's role with the plugin's name in front."""
    plain = Counter[str]()
    for name, count in calls.items():
        prefix = next((prefix for prefix in prefixes if name.startswith(prefix)), "")
        plain[name.removeprefix(prefix)] += count
    return plain


def _recent_conversations(records: Records, prefixes: list[str]) -> list[Conversation]:
    """Return the conversations, newest first, until `_MAX_EDITING_CONVERSATIONS` of them have edited files.

    Plugin prefixes are removed from the role names in their `calls`.
    """
    recent: list[Conversation] = []
    editing = 0
    for conversation in sorted(records.conversations, key=lambda each: each.time, reverse=True):
        conversation.calls = _without_prefixes(conversation.calls, prefixes)
        recent.append(conversation)
        editing += conversation.edited
        if editing == _MAX_EDITING_CONVERSATIONS:
            break
    return recent


def _total_calls(conversations: list[Conversation]) -> Counter[str]:
    return sum((each.calls for each in conversations), Counter[str]())


def called_checks(activity: Activity, static: StaticChecks, client: str, verifiers: list[Verifier]) -> Iterator[Check]:
    """Yield a `called` check for each of a client's verifiers, then a `calls` check if the client has records."""
    definition = CLIENTS[client]
    if definition.live is None:
        why = f"rolegen cannot read the format of {definition.title}'s records"
        yield from (verifier.result("called", "unknown", why) for verifier in verifiers)
        return
    records = definition.live.read_records(definition.layout.user_dir(), activity.checkouts)
    if not records.conversations:
        why = f"no record of this project in {records.folder}"
        if records.unreadable_files:
            why += f"; {plural(records.unreadable_files, 'file')} there could not be read, or had an unknown format"
        yield from (verifier.result("called", "unknown", why) for verifier in verifiers)
        return
    spec = activity.project.spec
    output_folders = [spec.output[client]] if spec and client in spec.output else []
    prefixes = definition.guard.role_prefixes(activity.project.workspace, output_folders)
    recent = _recent_conversations(records, prefixes)
    skipped = f"; {plural(records.skipped_lines, 'unreadable line')} skipped" if records.skipped_lines else ""
    for verifier in verifiers:
        check = _called_check(activity, static, verifier, recent)
        figures = {**(check.figures or {}), "torn_lines": records.skipped_lines}
        yield check._replace(detail=check.detail + skipped, figures=figures)
    yield _calls_check(activity, client, recent)


def _called_check(activity: Activity, static: StaticChecks, verifier: Verifier, recent: list[Conversation]) -> Check:
    """Check that the verifier is being called.

    It fails if the verifier is required, and too many conversations have edited files since its last call.
    A conversation from before the verifier was added is ignored, unless it did call the verifier.
    """
    project, name = activity.project, verifier.called_as
    project_started, verifier_added = activity.period_before_added(verifier)
    relevant = [each for each in recent if name in each.calls or not project_started < each.time < verifier_added]
    editing = [each for each in relevant if each.edited]
    calling = [each for each in relevant if name in each.calls]
    since_last_call = relevant[: relevant.index(calling[0])] if calling else relevant
    missed = sum(each.edited for each in since_last_call)
    called_in = sum(name in each.calls for each in editing)
    last_called = calling[0].time.date().isoformat() if calling else None

    if editing:
        detail = f"called in {called_in} of the last {plural(len(editing), 'conversation')} that edited files"
    else:
        detail = "no conversation has edited files since it was added"
    if last_called:
        detail += f", last on {last_called}"

    status: Status
    hint = ""
    if missed < min(limits(project).conversations, _MAX_EDITING_CONVERSATIONS):
        status = "ok" if calling else "unknown"
        if editing and not calling:
            detail += "; too few conversations to tell"
    elif is_required(project, verifier):
        status = "fail"
        hint = why_not_called(static, verifier, _total_calls(since_last_call))
        if calling:
            detail += f"; not in the last {missed}"
    else:
        status = "unknown"
        detail += "; the gate does not require it"
    figures = {
        "conversations": len(editing),
        "called_in": called_in,
        "missed_in_a_row": missed,
        "last_called": last_called,
    }
    return verifier.result("called", status, detail, hint)._replace(figures=figures)


def _calls_check(activity: Activity, client: str, recent: list[Conversation]) -> Check:
    """Report how often each role was called, and which of the project's roles were never called. It never fails."""
    counts = _total_calls(recent)
    project_roles = sorted({file.name for file in activity.project.files if file.client == client})
    listed = ", ".join(f"{name} {count}" for name, count in counts.most_common()) or "none"
    detail = f"calls in {plural(len(recent), 'conversation')}: {listed}"
    if never_called := [name for name in project_roles if name not in counts]:
        detail += f"; never called: {', '.join(never_called)}"
    calls = dict.fromkeys(project_roles, 0) | dict(counts)
    return Check("calls", client, None, "ok", detail, figures={"calls": calls})
