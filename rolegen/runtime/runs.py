"""A role's run: a snapshot when it starts; at its stop, what it changed and what verdict it left."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import Any

from .event import Event
from .kernel import globs, journal, paths, receipts, replies, snapshot, verdicts
from .kernel.zones import RECEIPTS, Zones

_RUNS = journal.LOCAL + "/runs"
_MAX_NAMED = 10


def _state_path(zones: Zones, event: Event) -> str:
    name = hashlib.sha256(event.agent.encode("utf-8", "replace")).hexdigest()[:16]
    return os.path.join(zones.root, _RUNS, f"{event.role}.{name}.json")


def _verdict_signatures(root: str, role: dict[str, Any]) -> dict[str, str | None]:
    """Looked up on disk, because git sees neither an ignored verdict nor one rewritten word for word."""
    glob = (role["verdict"] or {}).get("file")
    if not glob:
        return {}
    start = globs.prefix(glob)
    files = [start] if os.path.isfile(os.path.join(root, start)) else snapshot.walk(root, start)
    return {path: snapshot.signature(os.path.join(root, path)) for path in files if globs.matches(glob, path)}


def start(zones: Zones, event: Event) -> dict[str, Any]:
    root = paths.root_for(zones.root, os.path.realpath(event.cwd))
    event.note("start", kind=zones.roles[event.role or ""]["kind"])
    state = {"root": root, "offset": journal.size(zones.root), "receipts": {}}
    state.update(tree=snapshot.take(root), verdicts=_verdict_signatures(root, zones.roles[event.role or ""]))
    receipts.save(_state_path(zones, event), state)
    return {}


def _find_state(zones: Zones, event: Event) -> tuple[str, dict[str, Any] | None]:
    """Cursor's stop may lack the id that its start had; the role's latest run is then the one."""
    path = _state_path(zones, event)
    folder = os.path.dirname(path)
    if event.is_cursor and not os.path.exists(path) and os.path.isdir(folder):
        names = [name for name in os.listdir(folder) if name.rsplit(".", 2)[0] == event.role]
        path = max((os.path.join(folder, name) for name in names), key=os.path.getmtime, default=path)
    return path, receipts.load(path)


class _Run:
    """What is known of one run when it stops."""

    def __init__(self, zones: Zones, event: Event, state: dict[str, Any]) -> None:
        self.zones, self.event, self.state = zones, event, state
        self.role = zones.roles[event.role or ""]
        self.root: str = state["root"]
        records = journal.read(zones.root, state["offset"])
        is_ours = [record.get("agent") == event.agent for record in records]
        last_stop = max((i for i, r in enumerate(records) if is_ours[i] and r.get("event") == "stop"), default=-1)
        ours = [record for i, record in enumerate(records) if is_ours[i] and i > last_stop]
        others = [record for i, record in enumerate(records) if not is_ours[i]]
        self.edited, self.by_others = ({p for r in side for p in r.get("paths", ())} for side in (ours, others))
        # Cursor's tool calls name no role, so there nothing is certain.
        self.used_shell = event.is_cursor or any(record.get("event") == "shell" for record in ours)
        self.is_uncertain = event.is_cursor or any(record.get("event") == "shell" for record in others)
        self.is_silent = not self.edited and not self.is_uncertain
        self.was_sent_back = any(record.get("event") == "sent-back" for record in ours)

    def strays(self) -> list[str]:
        """Edits were checked beforehand. A role that ran no command is cleared if it could not, or another did."""
        could_have = self.event.client in self.role["shell"] and not self.is_uncertain
        if not (self.used_shell or could_have) or "tree" not in self.state:
            return []
        changed = (path for path in snapshot.changes(self.root, self.state["tree"]) if path not in self.by_others)
        known = {f"{RECEIPTS}/{name}" for name in self.state["receipts"].values()}
        return [path for path in changed if path not in known and self.zones.objection(self.event.role, path)]

    def written_verdicts(self) -> list[str]:
        now = _verdict_signatures(self.root, self.role)
        before = self.state.get("verdicts", now)
        changed = [path for path in now if now[path] != before.get(path) or "verdicts" not in self.state]
        # Where no hook saw anyone write, the verifier used a tool that has none.
        by_shell = (self.used_shell or self.is_silent) and "verdicts" in self.state
        if self.is_uncertain and self.edited.intersection(changed):
            by_shell = False  # it has shown which verdict is its own; another agent's shell wrote the rest
        return sorted(path for path in changed if path in self.edited or (by_shell and path not in self.by_others))

    def reply(self) -> str:
        return str(self.event.payload.get("last_assistant_message") or self.event.payload.get("summary") or "").strip()

    def judge(self, strays: list[str]) -> tuple[list[str], list[dict[str, Any]]]:
        """What is wrong with the role's verdicts, and what each well-formed one says. Leaves the receipts."""
        form = self.role["verdict"]
        if not form:
            return [], []
        texts = {path: receipts.read_bytes(self.root, path) or b"" for path in self.written_verdicts()}
        texts = texts if form["file"] else {"": self.reply().encode("utf-8", "replace")}
        problems, given = [] if texts else [f"No verdict was written to `{form['file']}`."], []
        for path, data in texts.items():
            verdict = verdicts.parse(data.decode("utf-8", "replace"), form)
            what = f"`{path}`" if path else "the reply"
            if verdict.value is None:
                problems.append(f"The first line of {what} must be exactly {verdicts.first_lines(form)}.")
                continue
            if path and verdict.passed and not verdict.checked:
                problems.append(f"{what} must have a `checked:` line with the paths that were opened.")
            self.leave_receipt(path, data, verdict, strays)
            reason = "; ".join(verdict.mismatches)[:300]
            given.append({"file": path or None, "value": verdict.value, "passed": verdict.passed, "reason": reason})
        return problems, given

    def leave_receipt(self, path: str, data: bytes, verdict: verdicts.Verdict, strays: list[str]) -> None:
        is_unseen = self.is_uncertain or not self.used_shell
        receipt = {
            "role": self.event.role,
            "client": self.event.client,
            "value": verdict.value,
            "passed": verdict.passed,
            "verdict": path or None,
            "digest": receipts.digest(data),
            "checked": receipts.checked_digests(self.root, verdict.checked, list(self.zones.verdicts)),
            "outside_zone": strays[:100],
            "inferred": self.event.is_cursor or (bool(path) and path not in self.edited and is_unseen),
        }
        name = self.state["receipts"][path] = receipts.write(self.root, receipt, self.state["receipts"].get(path))
        journal.note(self.zones.root, "receipt", agent="guard", paths=[f"{RECEIPTS}/{name}"])

    def stray_message(self, strays: list[str]) -> str:
        named = ", ".join(f"`{path}`" for path in strays[:_MAX_NAMED])
        named += f" and {len(strays) - _MAX_NAMED} more" if len(strays) > _MAX_NAMED else ""
        doubt = "Another agent or the user may have done it" if self.is_uncertain else "The user may have done it"
        return (
            f"These files outside the zone of `{self.event.role}` changed during its run: {named}. {doubt}, "
            "so leave them as they are. Say in the reply which of them the run's own commands changed."
        )


def stop(zones: Zones, event: Event) -> dict[str, Any]:
    path, state = _find_state(zones, event)
    if state is None and event.is_cursor:
        return {}  # the start was missed, or this stop was answered already
    run = _Run(zones, event, state or {"root": zones.root, "offset": 0, "receipts": {}})
    strays = run.strays()
    problems, given = run.judge(strays)
    contract = run.role["returns"]
    if contract and (run.reply() or not event.is_cursor):
        problems += [f"Return contract: {fault}." for fault in replies.faults(run.reply(), contract)]
    messages = problems + ([run.stray_message(strays)] if strays else [])
    is_last = event.is_cursor or run.was_sent_back or bool(event.payload.get("stop_hook_active"))
    if strays and not run.was_sent_back:
        event.note("stray", files=strays[:100], uncertain=run.is_uncertain)
    if messages and not is_last:
        event.note("sent-back", problems=problems)
        receipts.save(path, run.state)
        return event.send_back(" ".join([*messages, "Then give your whole reply again."]))
    event.note("stop", kind=run.role["kind"], verdicts=given, problems=problems, outside_zone=strays[:100])
    with contextlib.suppress(OSError):
        os.remove(path)
    return event.send_back(" ".join(messages)) if messages and event.is_cursor else {}
