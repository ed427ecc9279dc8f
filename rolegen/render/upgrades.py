"""For earlier releases: find the planned changes that come from a new release of rolegen, not from the spec.

What an earlier release rendered still works, so lint reports these changes as a note, not as an error.
"""

import json

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.core.source import Source
from rolegen.project import marker
from rolegen.project.layout import role_path
from rolegen.render.output import RoleOutput
from rolegen.render.plan import Plan
from rolegen.runtime.kernel import zones
from rolegen.spec.model import Role, Spec


def mark_upgrades(plan: Plan, spec: Spec) -> None:
    """Add to `plan.upgrades` each file that an earlier release rendered from this same spec."""
    if not plan.changes:
        return
    guard_folder = plan.locate(ENTRY_POINT).rpartition("/")[0]
    target_hooks = [CLIENTS[name].guard.hooks for name in spec.targets]
    hook_scripts = {plan.locate(hooks.file) for hooks in target_hooks if hooks.script}
    roles = {plan.locate(role_path(CLIENTS[name], role)): (role, name) for role in spec.roles for name in role.targets}
    is_guard_upgraded = any(change.path == plan.locate(ENTRY_POINT) and change.old for change in plan.changes)
    for path, old_bytes, new_bytes in plan.changes:
        if old_bytes is None:
            if is_guard_upgraded and path.startswith(f"{guard_folder}/"):
                plan.upgrades.add(path)
            continue
        old = marker.read_stamp(path, marker.text_of(old_bytes))
        new = marker.read_stamp(path, marker.text_of(new_bytes or b""))
        if spec.enforce and (path.startswith(f"{guard_folder}/") or path in hook_scripts):
            is_upgrade = True  # the spec has no effect on the guard's code
        elif old is None or new is None or old.release or not old.intact:
            is_upgrade = False
        elif path in roles:
            is_upgrade = _is_same_role(old, spec, *roles[path])
        elif path.endswith(zones.FILE):
            is_upgrade = old.is_early and not spec.gate.covers and _only_adds_keys(old.text, new.text)
        else:
            is_upgrade = old.text == new.text
        if is_upgrade:
            plan.upgrades.add(path)


def _is_same_role(old: marker.Stamp, spec: Spec, role: Role, client: str) -> bool:
    """Return whether the file is what this role renders to with the earlier wording."""
    output = RoleOutput(spec, role, CLIENTS[client])
    path, text = output.path, output.render_as_earlier_release()
    if old.rendered_digest == marker.digest(text):
        return not output.is_misread(old)
    if role.main or not old.is_early:
        return False
    parse = CLIENTS[client].format.parse
    before = parse(Source(path, old.text), Context())
    after = parse(Source(path, text), Context())
    return _effect(before) == _effect(after)


def _effect(file: RoleFile) -> tuple[object, ...]:
    """Return what a role file does, without the keys that the first release wrote differently."""
    values = {
        key: value
        for key, value in file.values.items()
        if key not in CLIENTS[file.client].format.keys_changed_since_0_1
    }
    return values, file.prompt.text, file.can_edit, file.has_shell


def _only_adds_keys(old_text: str, new_text: str) -> bool:
    """Return whether the new `zones.json` only adds keys to the old one."""
    old, new = json.loads(old_text), json.loads(new_text)
    for name, role in new["roles"].items():
        old_keys = old["roles"].get(name, ())
        new["roles"][name] = {key: role.get(key) for key in old_keys}
    return all(value == new.get(key) for key, value in old.items())
