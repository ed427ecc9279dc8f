"""What a role amounts to on each client, after `defaults`, anchors and `extends`, and how two specs differ."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.findings import clip
from rolegen.guard.kernel import globs
from rolegen.project.layout import role_path
from rolegen.project.roles import as_rendered
from rolegen.render.hooks import without_guard_entries
from rolegen.spec.model import Role, Spec

_EVERY_TOOL = "*"
_TEXT_KEYS = ("name", "description")


class Permissions(NamedTuple):
    """What a role's file lets it do."""

    can_edit: bool
    has_shell: bool
    tools: set[str]
    denied: set[str]
    settings: dict[str, Any]
    """The keys that could start a program or turn off a check, such as `hooks`."""

    def tools_gained_over(self, old: "Permissions") -> set[str]:
        gained = {tool for tool in self.tools - old.tools if _EVERY_TOOL not in old.tools or tool in old.denied}
        gained |= old.denied - self.denied if _EVERY_TOOL in self.tools else set()
        gained |= {"an editing tool"} if self.can_edit and not old.can_edit else set()
        gained |= {"a shell"} if self.has_shell and not old.has_shell else set()
        return {"all its caller's tools" if tool == _EVERY_TOOL else tool for tool in gained}


_NONE = Permissions(False, False, set(), set(), {})


def header_keys(file: RoleFile) -> dict[str, Any]:
    """Return a file's keys as a spec would have them, without its name, its description and the guard's hooks."""
    keys = {key: value for key, value in CLIENTS[file.client].format.own_keys(file).items() if key not in _TEXT_KEYS}
    if isinstance(keys.get("hooks"), dict):
        keys |= without_guard_entries({"hooks": keys.pop("hooks")})
    return keys


def permissions(file: RoleFile) -> Permissions:
    if not file.loads:
        return _NONE
    file_format = CLIENTS[file.client].format
    harmless = (*file_format.inert_keys, *file_format.intent_keys)
    settings = {key: value for key, value in header_keys(file).items() if key not in harmless}
    return Permissions(file.can_edit, file.has_shell, *file_format.tools_of(file.values), settings)


def effect(spec: Spec, role: Role, client: str) -> dict[str, object]:
    """Return all that the spec says about a role on a client. A key of its file has a name such as `claude.tools`."""
    keys = {} if role.main else header_keys(as_rendered(spec, role, client))
    return {
        "name": role.name_on(client),
        "description": role.description_on(client),
        "prompt": role.prompts[client].text,
        "output": role_path(CLIENTS[client], role),
        "write": (role.write, role.zone),
        "shell": role.shell,
        "kind": role.kind,
        "rules": [(rule.file, rule.heading, rule.embedded) for rule in role.rules],
        "verdict": role.verdict,
        "returns": role.returns,
        "sections": (role.has_sections, client in role.as_written),
        **{f"{client}.{key}": value for key, value in keys.items()},
    }


def differences(before: Spec, after: Spec) -> Iterator[tuple[Role, str, str]]:
    """Yield the role, the client and the key of each change to a role that both specs have."""
    old_roles = {role.name: role for role in before.roles}
    for role in after.roles:
        old = old_roles.get(role.name)
        if old is None:
            continue
        for client in dict.fromkeys((*old.targets, *role.targets)):
            if client not in old.targets or client not in role.targets:
                yield role, client, "targets"
                continue
            one, other = effect(before, old, client), effect(after, role, client)
            yield from ((role, client, key) for key in one | other if one.get(key, ...) != other.get(key, ...))


def _describe_zone(role: Role) -> str:
    return ", ".join(role.zone) or role.write


def _is_wider(old: Role, new: Role) -> bool:
    """Return whether `new` may be able to write a file that `old` could not.

    The test errs towards True: an added glob counts as wider unless it is inside a `folder/**` of the old zone.
    """
    if not new.writes or old.write in ("anywhere", "undecided"):
        return False
    if new.write != "zone":
        return True
    if any(glob.startswith("!") and glob not in new.zone for glob in old.zone):
        return True
    folders = [glob.removesuffix("**") for glob in old.zone if glob.endswith("/**") or glob == "**"]
    added = [glob for glob in new.zone if glob not in old.zone and not glob.startswith("!")]
    return any(not globs.literal_start(glob).startswith(tuple(folders)) for glob in added)


def describe_permission_changes(before: Spec, after: Spec) -> Iterator[str]:
    """Yield a line for each role that was added or removed, and for each changed zone, new tool and changed setting."""
    old_roles = {role.name: role for role in before.roles}
    for new in after.roles:
        old = old_roles.pop(new.name, None)
        gained: set[str] = set()
        settings = []
        for client in () if new.main else new.targets:
            was = permissions(as_rendered(before, old, client)) if old and client in old.targets else _NONE
            now = permissions(as_rendered(after, new, client))
            gained |= now.tools_gained_over(was)
            changed = (key for key in was.settings | now.settings if was.settings.get(key) != now.settings.get(key))
            settings += [f"{client}.{key}: {json.dumps(now.settings.get(key), default=str)}" for key in changed]
        if old is None:
            few = {tool for tool in gained if " " in tool} if "all its caller's tools" in gained else gained
            yield f"{new.name}: new role; writes {_describe_zone(new)}; has {clip(', '.join(sorted(few)), 200)}"
        else:
            if _describe_zone(old) != _describe_zone(new):
                label = "WIDER ZONE" if _is_wider(old, new) else "narrower zone"
                yield f"{new.name}: {label}: {_describe_zone(old)} → {_describe_zone(new)}"
            if gained:
                yield f"{new.name}: NEW TOOLS: {', '.join(sorted(gained))}"
        yield from (f"{new.name}: SETTING: {clip(setting, 200)}" for setting in settings)
    yield from (f"{name}: removed" for name in old_roles)
