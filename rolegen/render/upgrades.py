"""Tell the changes that a new release of rolegen brings from those that the spec calls for.

What an earlier release rendered goes on working, so replacing it is no sign of a stale render.
"""

import json
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.core.files import Change
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.project.layout import role_path
from rolegen.render.plan import Plan
from rolegen.runtime.kernel import zones
from rolegen.spec.model import Spec


def mark_upgrades(plan: Plan, spec: Spec) -> None:
    guard = plan.locate(ENTRY_POINT).rpartition("/")[0]
    clients = {role_path(CLIENTS[name], role): name for role in spec.roles for name in role.targets if not role.main}
    clients = {plan.locate(path): name for path, name in clients.items()} if plan.changes else {}
    for change in plan.changes:
        if change.old is None:
            continue
        is_guard = spec.enforce and change.path.startswith(f"{guard}/")
        if is_guard or _is_same(change, clients.get(change.path), spec):
            plan.upgrades.add(change.path)


def _is_same(change: Change, client: str | None, spec: Spec) -> bool:
    old, new = (marker.read_stamp(marker.text_of(data or b"")) for data in (change.old, change.new))
    if old is None or new is None or not (old.is_early and old.intact):
        return False
    if change.path.endswith(zones.FILE):
        return not spec.gate.covers and _is_part_of(json.loads(old.text), json.loads(new.text))
    if client is None:
        return old.text == new.text
    before, after = (CLIENTS[client].parse(Source(change.path, stamp.text), Context()) for stamp in (old, new))
    return _essence(before) == _essence(after)


def _is_part_of(old: dict[str, Any], new: dict[str, Any]) -> bool:
    roles = {name: {key: role.get(key) for key in old["roles"].get(name, ())} for name, role in new["roles"].items()}
    return all(value == (roles if key == "roles" else new.get(key)) for key, value in old.items())


def _essence(file: RoleFile) -> tuple[object, ...]:
    values = {key: value for key, value in file.values.items() if key not in CLIENTS[file.client].release_keys}
    return values, file.prompt.text, file.can_edit, file.has_shell
