"""Put the guard's entries into a client's hook file and take them out again, touching nothing else."""

import json
from typing import Any

from rolegen.clients.config import array, parse_json, table
from rolegen.clients.hooks import ENTRY_POINT, Hooks
from rolegen.core import jsonedit
from rolegen.core.files import Change, real_path
from rolegen.core.findings import refusal
from rolegen.core.source import Source
from rolegen.project import conflicts
from rolegen.render.plan import Plan


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and ENTRY_POINT in str(hook.get("command") or hook.get("bash"))


def installed(data: dict[str, Any]) -> dict[str, list[Any]]:
    """The guard's entries in a hook file, by event, without any hook that the user added to them."""
    found: dict[str, list[Any]] = {}
    for event in table(data, "hooks"):
        for entry in array(data["hooks"], event):
            if own := [hook for hook in array(entry, "hooks") if _is_ours(hook)]:
                found.setdefault(event, []).append({**entry, "hooks": own})
            elif _is_ours(entry):
                found.setdefault(event, []).append(entry)
    return found


def _next_removal(data: dict[str, Any]) -> jsonedit.Trail | None:
    """One of our hooks, or the largest container around it that holds nothing else."""
    for event in installed(data):
        entries = data["hooks"][event]
        for index, entry in enumerate(entries):
            inner = [number for number, hook in enumerate(array(entry, "hooks")) if _is_ours(hook)]
            if not inner and not _is_ours(entry):
                continue
            if inner and len(inner) < len(entry["hooks"]):
                return "hooks", event, index, "hooks", inner[0]
            if len(entries) > 1:
                return "hooks", event, index
            if len(data["hooks"]) > 1:
                return "hooks", event
            return ("hooks",)
    return None


def _without_ours(text: str) -> str:
    while trail := _next_removal(json.loads(text)):
        text = jsonedit.remove(text, trail)
    return text


def others(data: dict[str, Any]) -> dict[str, Any]:
    """`data` without the guard's entries."""
    return dict(json.loads(_without_ours(json.dumps(data))))


def _with_ours(source: Source, text: str, hooks: Hooks) -> str:
    data = json.loads(text)
    for key, value in hooks.base.items():
        if key not in data:
            text = jsonedit.insert(text, (), value, key)
    if "hooks" not in data:
        return jsonedit.insert(text, (), hooks.entries, "hooks")
    present = data["hooks"]
    for event, entries in hooks.entries.items():
        if not isinstance(present, dict) or not isinstance(present.get(event, []), list):
            raise refusal("`hooks` must map each event to a list", "correct it, or remove it", source.find('"hooks"'))
        if event in present:
            for entry in entries:
                text = jsonedit.insert(text, ("hooks", event), entry)
        else:
            text = jsonedit.insert(text, ("hooks",), entries, event)
    return text


def is_wired(data: dict[str, Any], hooks: Hooks) -> bool:
    return installed(data) == hooks.entries and hooks.base.keys() <= data.keys()


def is_wired_earlier(data: dict[str, Any], hooks: Hooks) -> bool:
    """Later releases only ever add entries after those that are there."""
    found = installed(data)
    return found.keys() == hooks.entries.keys() and all(
        entries == hooks.entries[event][: len(entries)] for event, entries in found.items()
    )


def _merged(source: Source) -> Source:
    """One side of a conflict that is only about the guard's entries."""
    sides = conflicts.sides(source.raw)
    try:
        is_ours = sides and json.loads(_without_ours(sides[0])) == json.loads(_without_ours(sides[1]))
    except ValueError:
        return source
    return Source(source.path, sides[0]) if sides and is_ours else source


def plan_hooks(plan: Plan, hooks: Hooks, is_wanted: bool) -> None:
    if not hooks.script:
        _plan_entries(plan, hooks, is_wanted)
    elif is_wanted:
        plan.put(hooks.file, hooks.script)
    else:
        plan.retire(hooks.file)


def _plan_entries(plan: Plan, hooks: Hooks, is_wanted: bool) -> None:
    if not is_wanted:
        present = plan.workspace.try_read(hooks.file)
        if present is None or ENTRY_POINT not in present.text:
            return
    path = real_path(plan.workspace, hooks.file)
    exists = plan.workspace.has_entry(path)
    source = plan.workspace.read(path) if exists else Source(path, "")
    merged = _merged(source)
    data = parse_json(merged)
    if is_wanted and merged is source and is_wired(data, hooks):
        plan.unchanged += 1
        return
    is_guard_new = any(change.path.endswith(ENTRY_POINT) for change in plan.changes)
    if is_wanted and is_guard_new and is_wired_earlier(data, hooks):
        plan.upgrades.add(path)
    text = _without_ours(merged.raw if merged.raw.strip() else "{}\n")
    if is_wanted:
        text = _with_ours(source, text, hooks)
    if text == source.raw:
        return
    old = source.encode(source.raw) if exists else None
    is_empty = json.loads(text) in ({}, hooks.base)
    plan.changes.append(Change(path, old, None if is_empty else source.encode(text)))
