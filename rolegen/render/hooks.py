"""Add the guard's entries to a client's hook file, or remove them. The rest of the file is not changed.

A record keeps what removing them would not restore, such as an empty list. Most projects need none.
"""

import json
from collections.abc import Container
from typing import Any

from rolegen.clients.base import Settings
from rolegen.clients.config import array, parse_json, read_config, table
from rolegen.clients.hooks import ENTRY_POINT, Hooks
from rolegen.core import jsontext
from rolegen.core.files import Change, real_path
from rolegen.core.findings import check_format, refusal
from rolegen.core.jsontext import Trail
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.render.plan import Plan

RECORD_FILE = ".rolegen/hook-files.json"

Originals = dict[Trail, str | None]
"""How the user wrote each such value. It is None for a key that was absent, and `()` is the whole file."""


def originals_of(text: str, data: dict[str, Any], hooks: Hooks) -> Originals:
    """Return what must be remembered about a user's hook file, before the guard's entries are added to it."""
    if data in ({}, hooks.base) and "/" not in text:
        return {(): text}
    originals: Originals = {(key,): None for key in hooks.base if key not in data}
    events = table(data, "hooks")
    empty: list[Trail] = [("hooks", event) for event in hooks.entries if events.get(event) == []]
    if data.get("hooks") == {}:
        empty.append(("hooks",))
    return originals | {trail: jsontext.without_comments(jsontext.text_at(text, trail)) for trail in empty}


def restored(text: str, originals: Originals, hooks: Hooks) -> str | None:
    """Return a hook file, from which the guard's entries were removed, as its user had it.

    The result is None if rolegen created the file, and nothing else is in it.
    """
    data = jsontext.loads(text)
    if data in ({}, hooks.base) and "/" not in text:
        return originals.get(())
    for trail, written in originals.items():
        parent = data if len(trail) == 1 else table(data, "hooks")
        if not trail or trail[-1] not in parent:
            continue
        if written is None:
            text = jsontext.remove(text, trail)
        elif not parent[str(trail[-1])] and "/" not in jsontext.text_at(text, trail):
            text = jsontext.replace(text, trail, written)
    return text


def read(plan: Plan, path: str) -> Originals:
    """Return what the record has for one hook file. An entry that is not an empty JSON value is ignored."""
    originals: Originals = {}
    for entry in array(_stored_files(plan), path):
        trail, written = tuple(map(str, array(entry, "at"))), entry.get("text") if isinstance(entry, dict) else None
        if written is None or not trail or "".join(str(written).split()) in ("[]", "{}"):
            originals[trail] = written if written is None else str(written)
    return originals


def plan_record(plan: Plan, path: str, originals: Originals) -> None:
    """Plan to store what is remembered about one hook file. The record is removed when it becomes empty."""
    files = _stored_files(plan)
    entries = [{"at": list(trail), "text": written} for trail, written in originals.items()]
    if entries == array(files, path):
        return
    files = {name: value for name, value in sorted((files | {path: entries}).items()) if value}
    text = json.dumps({"version": 1, "files": files}, indent=2) + "\n"
    real = real_path(plan.workspace, RECORD_FILE)
    change = Change(real, plan.workspace.try_bytes(real), text.encode() if files else None)
    others = [other for other in plan.changes if other.path != real]
    # If the command is interrupted, the record must exist whenever the hooks do.
    plan.changes[:] = [change, *others] if entries else [*others, change]


def _stored_files(plan: Plan) -> dict[str, Any]:
    """Return the record's entries by hook file, with the changes that are already planned."""
    for change in plan.changes:
        if change.path.endswith(RECORD_FILE):
            return table(json.loads(change.new or b"{}"), "files")
    found = read_config(plan.workspace, RECORD_FILE, Settings())
    data = found[1] if found else {}
    check_format(RECORD_FILE, data.get("version"), 1)
    return table(data, "files")


# The entries


def _runs_guard(hook: Any) -> bool:
    return isinstance(hook, dict) and ENTRY_POINT in str(hook.get("command") or hook.get("bash"))


def _guard_entries(data: dict[str, Any]) -> dict[str, list[Any]]:
    """Return the guard's entries in a hook file, by event, without any hook that the user added to them."""
    found: dict[str, list[Any]] = {}
    for event in table(data, "hooks"):
        for entry in array(data["hooks"], event):
            guard_hooks = [hook for hook in array(entry, "hooks") if _runs_guard(hook)]
            if guard_hooks:  # Some clients group hooks inside an entry. For others, the entry is the hook.
                found.setdefault(event, []).append({**entry, "hooks": guard_hooks})
            elif _runs_guard(entry):
                found.setdefault(event, []).append(entry)
    return found


def _next_removal(data: dict[str, Any], kept: Container[jsontext.Trail]) -> jsontext.Trail | None:
    """Return the JSON path of the next thing to remove, or None if the file has none of the guard's hooks.

    That is one of the guard's hooks, or the largest container around it that contains nothing else and is not `kept`.
    """
    for event in _guard_entries(data):
        entries = data["hooks"][event]
        for index, entry in enumerate(entries):
            positions = [number for number, hook in enumerate(array(entry, "hooks")) if _runs_guard(hook)]
            if not positions and not _runs_guard(entry):
                continue
            if positions and len(positions) < len(entry["hooks"]):
                return "hooks", event, index, "hooks", positions[0]
            if len(entries) > 1 or ("hooks", event) in kept:
                return "hooks", event, index
            if len(data["hooks"]) > 1 or ("hooks",) in kept:
                return "hooks", event
            return ("hooks",)
    return None


def _remove_guard_entries(text: str, kept: Container[jsontext.Trail] = ()) -> str:
    while trail := _next_removal(jsontext.loads(text), kept):
        text = jsontext.remove(text, trail)
    return text


def without_guard_entries(data: dict[str, Any]) -> dict[str, Any]:
    """Return a copy of a parsed hook file without the guard's entries."""
    return dict(json.loads(_remove_guard_entries(json.dumps(data))))


def _add_guard_entries(source: Source, text: str, hooks: Hooks) -> str:
    """Return the JSON `text` with the guard's entries added. `source` is used only to locate an error."""
    data = jsontext.loads(text)
    for key, value in hooks.base.items():
        if key not in data:
            text = jsontext.insert(text, (), value, key)
    if "hooks" not in data:
        return jsontext.insert(text, (), hooks.entries, "hooks")
    present = data["hooks"]
    for event, entries in hooks.entries.items():
        if not isinstance(present, dict) or not isinstance(present.get(event, []), list):
            raise refusal("`hooks` must map each event to a list", "correct it, or remove it", source.find('"hooks"'))
        if event in present:
            for entry in entries:
                text = jsontext.insert(text, ("hooks", event), entry)
        else:
            text = jsontext.insert(text, ("hooks",), entries, event)
    return text


def _is_installed(data: dict[str, Any], hooks: Hooks) -> bool:
    """Return whether a parsed hook file has exactly the guard entries in `hooks`, and the keys that they require."""
    return _guard_entries(data) == hooks.entries and hooks.base.keys() <= data.keys()


def _resolve_conflict(source: Source) -> Source:
    """Return the first side of a merge conflict if the sides differ only in the guard's entries, else `source`."""
    sides = marker.sides(source.raw, marker.hunks(source.raw))
    if not sides:
        return source
    try:
        first, second = (jsontext.loads(_remove_guard_entries(side)) for side in sides)
    except ValueError:
        return source
    return Source(source.path, sides[0]) if first == second else source


def plan_hooks(plan: Plan, hooks: Hooks, is_wanted: bool) -> None:
    """Plan to install one client's hooks if `is_wanted`, and otherwise to remove them."""
    if not hooks.script:
        _plan_entries(plan, hooks, is_wanted)
    elif is_wanted:
        plan.add_file(hooks.file, hooks.script, marker.NO_INPUTS)
    else:
        plan.remove_if_obsolete(hooks.file)


def _plan_entries(plan: Plan, hooks: Hooks, is_wanted: bool) -> None:
    """Plan the guard's entries in a JSON file that is shared with the user."""
    if not is_wanted:
        present = plan.workspace.try_read(hooks.file)
        if present is None or ENTRY_POINT not in present.text:
            return
    path = real_path(plan.workspace, hooks.file)
    exists = plan.workspace.has_entry(path)
    source = plan.workspace.read(path) if exists else Source(path, "")
    resolved = _resolve_conflict(source)
    data = parse_json(resolved, hooks.has_comments)
    if is_wanted and resolved is source and _is_installed(data, hooks):
        plan.unchanged += 1
        return
    if is_wanted and resolved is source and _guard_entries(data) and plan.locate(ENTRY_POINT) in plan.upgrades:
        plan.upgrades.add(path)
    if _guard_entries(data):
        originals = read(plan, hooks.file)
    else:
        originals = originals_of(resolved.raw, data, hooks) if exists else {}
    is_blank = not jsontext.without_comments(resolved.raw).strip()
    text = _remove_guard_entries(f"{resolved.raw}{{}}\n" if is_blank else resolved.raw, originals)
    new = _add_guard_entries(source, text, hooks) if is_wanted else restored(text, originals, hooks)
    if new == source.raw:
        return
    old = source.encode(source.raw) if exists else None
    plan.changes.append(Change(path, old, None if new is None else source.encode(new)))
    plan_record(plan, hooks.file, originals if is_wanted else {})
