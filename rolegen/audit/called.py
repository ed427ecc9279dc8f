"""Is the verifier being called? The clients' own records of this project say."""

from collections import Counter
from collections.abc import Iterator

from rolegen.audit.activity import Activity
from rolegen.audit.causes import why_not_called
from rolegen.audit.model import Check, Status, Verifier, is_required, limits
from rolegen.audit.static import StaticChecks
from rolegen.clients import CLIENTS
from rolegen.clients.records import Conversation, Records
from rolegen.core.findings import plural

_RECENT = 20


def _plain_names(calls: Counter[str], prefixes: list[str]) -> Counter[str]:
    """A plugin's roles are recorded with its name in front."""
    plain = Counter[str]()
    for name, count in calls.items():
        prefix = next((prefix for prefix in prefixes if name.startswith(prefix)), "")
        plain[name.removeprefix(prefix)] += count
    return plain


def _recent(records: Records, prefixes: list[str]) -> list[Conversation]:
    """The newest first, as far back as the last few that edited files."""
    recent: list[Conversation] = []
    editing = 0
    for conversation in sorted(records.conversations, key=lambda each: each.time, reverse=True):
        conversation.calls = _plain_names(conversation.calls, prefixes)
        recent.append(conversation)
        editing += conversation.edited
        if editing == _RECENT:
            break
    return recent


def called_checks(activity: Activity, on_disk: StaticChecks, client: str, verifiers: list[Verifier]) -> Iterator[Check]:
    known, spec = CLIENTS[client], activity.project.spec
    if known.live is None:
        why = f"rolegen does not know the format of {known.title}'s records"
        yield from (verifier.row("called", "unknown", why) for verifier in verifiers)
        return
    records = known.live.read_records(known.layout.user_dir(), activity.checkouts)
    if not records.conversations:
        why = f"no record of this project in {records.folder}"
        if records.foreign:
            why += f"; {plural(records.foreign, 'file')} there could not be read, or had a format that is not known"
        yield from (verifier.row("called", "unknown", why) for verifier in verifiers)
        return
    folders = [spec.output[client]] if spec and client in spec.output else []
    recent = _recent(records, known.guard.role_prefixes(activity.project.workspace, folders))
    for verifier in verifiers:
        row = _called(activity, on_disk, verifier, recent)
        skipped = f"; {plural(records.torn, 'torn line')} skipped" if records.torn else ""
        yield row._replace(detail=row.detail + skipped, figures={**(row.figures or {}), "torn_lines": records.torn})
    yield _calls(activity, client, recent)


def _called(activity: Activity, on_disk: StaticChecks, verifier: Verifier, recent: list[Conversation]) -> Check:
    project, name = activity.project, verifier.name
    begun, arrived = activity.time_without(verifier)
    relevant = [each for each in recent if name in each.calls or not begun < each.time < arrived]
    editing = [each for each in relevant if each.edited]
    calling = [each for each in relevant if name in each.calls]
    since_last_call = relevant[: relevant.index(calling[0])] if calling else relevant
    missed = sum(each.edited for each in since_last_call)
    hits = sum(name in each.calls for each in editing)
    last = calling[0].time.date().isoformat() if calling else None

    detail = f"called in {hits} of the last {plural(len(editing), 'conversation')} that edited files"
    if not editing:
        detail = "no conversation has edited files since it was added"
    if last:
        detail += f", last on {last}"
    status: Status = "ok" if calling else "unknown"
    hint = ""
    if missed < min(limits(project).conversations, _RECENT):
        detail += "; too few to judge" if editing and not calling else ""
    elif is_required(project, verifier):
        instead = sum((each.calls for each in since_last_call), Counter[str]())
        status, hint = "fail", why_not_called(on_disk, verifier, instead)
        detail += f"; not in the last {missed}" if calling else ""
    else:
        status, detail = "unknown", f"{detail}; the gate does not require it"
    figures = {"conversations": len(editing), "called_in": hits, "missed_in_a_row": missed, "last_called": last}
    return verifier.row("called", status, detail, hint)._replace(figures=figures)


def _calls(activity: Activity, client: str, recent: list[Conversation]) -> Check:
    """Every role's calls, so that a dead role stands out."""
    counts = sum((each.calls for each in recent), Counter[str]())
    own = sorted({file.name for file in activity.project.files if file.client == client})
    parts = [", ".join(f"{name} {count}" for name, count in counts.most_common()) or "none"]
    if dead := [name for name in own if name not in counts]:
        parts.append(f"never: {', '.join(dead)}")
    detail = f"calls in {plural(len(recent), 'conversation')}: {'; '.join(parts)}"
    return Check("calls", client, None, "ok", detail, figures={"calls": dict.fromkeys(own, 0) | dict(counts)})
