"""Remember the parts of a hook file that removing the guard's hooks would not restore, such as an empty list.

For most projects there are none, and the record does not exist.
"""

import json
from typing import Any

from rolegen.clients.base import Settings
from rolegen.clients.config import array, read_config, table
from rolegen.clients.hooks import Hooks
from rolegen.core import jsonedit
from rolegen.core.files import Change, real_path
from rolegen.core.jsonedit import Trail
from rolegen.core.releases import check_format
from rolegen.render.plan import Plan

FILE = ".rolegen/hook-files.json"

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
    return originals | {trail: jsonedit.without_comments(jsonedit.text_at(text, trail)) for trail in empty}


def restored(text: str, originals: Originals, hooks: Hooks) -> str | None:
    """Return a hook file, from which the guard's entries were removed, as its user had it.

    The result is None if rolegen created the file, and nothing else is in it.
    """
    data = jsonedit.loads(text)
    if data in ({}, hooks.base) and "/" not in text:
        return originals.get(())
    for trail, written in originals.items():
        parent = data if len(trail) == 1 else table(data, "hooks")
        if not trail or trail[-1] not in parent:
            continue
        if written is None:
            text = jsonedit.remove(text, trail)
        elif not parent[str(trail[-1])] and "/" not in jsonedit.text_at(text, trail):
            text = jsonedit.replace(text, trail, written)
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
    real = real_path(plan.workspace, FILE)
    change = Change(real, plan.workspace.try_bytes(real), text.encode() if files else None)
    others = [other for other in plan.changes if other.path != real]
    # If the command is interrupted, the record must exist whenever the hooks do.
    plan.changes[:] = [change, *others] if entries else [*others, change]


def _stored_files(plan: Plan) -> dict[str, Any]:
    """Return the record's entries by hook file, with the changes that are already planned."""
    for change in plan.changes:
        if change.path.endswith(FILE):
            return table(json.loads(change.new or b"{}"), "files")
    found = read_config(plan.workspace, FILE, Settings())
    data = found[1] if found else {}
    check_format(FILE, data.get("version"), 1)
    return table(data, "files")
