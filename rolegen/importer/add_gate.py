"""Add the gate of the `pull-request` preset to a project that already has a spec or hand-written roles."""

from dataclasses import replace
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.findings import Refusal, clip, nearest, refusal
from rolegen.core.yamltree import parse_yaml
from rolegen.importer.document import NOT_INHERITED, KeyPath
from rolegen.importer.spec_edit import SpecEdit
from rolegen.project.layout import role_path
from rolegen.project.roles import as_rendered
from rolegen.prose.role_kind import has_verdict_format
from rolegen.render.starter import preset_text, unused_verdict_glob
from rolegen.spec.model import Role, Spec

_Values = dict[KeyPath, Any]


def add_gate(edit: SpecEdit, verifier: str | None, lang: str) -> None:
    """Add the gate to the spec that `edit` has so far.

    `verifier` is the name, or the file name, of the role that becomes the verifier. Without it, one is added unless the
    spec has one.
    """
    spec = edit.start_over()
    lang = spec.lang if spec.lang != "en" else lang
    preset = parse_yaml(preset_text(edit.saved, "pull-request", lang)).plain()
    new_role = preset["roles"]["verifier"]
    new_role["write"] = unused_verdict_glob(spec.workspace, new_role["write"], spec.verdict_files)
    if verifier:
        verifier = _role_name_for(spec, verifier)
        _make_verifier(edit, _role_named(spec, verifier), new_role["write"])
    elif not spec.required_verifiers:
        verifier = _add_verifier(edit, new_role, lang)
    _set_gate(edit, verifier, preset["gate"], had_gate=bool(spec.required_verifiers))
    if edit.apply().problems:
        raise Refusal(edit.spec.problems, spec.root)
    edit.check(lambda role, client, key: role == verifier)


def _role_name_for(spec: Spec, typed: str) -> str:
    """Return the name of the role that the user means, who may have typed the name of its imported file."""
    if any(role.name == typed for role in spec.roles):
        return typed
    for role in spec.roles:
        for client in role.targets:
            if typed in (role.name_on(client), role_path(CLIENTS[client], role).rpartition("/")[2].partition(".")[0]):
                return role.name
    return typed


def _role_named(spec: Spec, name: str) -> Role:
    for role in spec.roles:
        if role.name == name:
            return role
    names = [role.name for role in spec.roles]
    suggestion = nearest(name, names)
    hint = f"did you mean `{suggestion}`?" if suggestion else f"choose one of: {clip(', '.join(names), 300)}"
    hint = hint if names else "the spec has no roles: leave out --verifier, and init adds one"
    raise refusal(f"there is no role `{clip(name)}` that can be the verifier", hint)


def _add_verifier(edit: SpecEdit, keys: dict[str, Any], lang: str) -> str:
    """Add the preset's verifier under a name that no role has, and return that name."""
    spec, name = edit.spec, "verifier"
    while name in {role.name.casefold() for role in spec.roles}:
        name = f"gate-{name}"
    values: _Values = {("roles", name): keys | ({"targets": list(spec.targets)} if "targets" in spec.defaults else {})}
    if lang != spec.lang and not any(role.verdict for role in spec.roles):
        values["lang",] = lang
    edit.set(values)
    _allow_editing(edit, name)
    edit.notes.append(f"Added the role `{name}`. To use a role of your own instead, pass `--verifier NAME`.")
    return name


def _make_verifier(edit: SpecEdit, role: Role, verdict_glob: str) -> None:
    """Give a role the keys of a verifier. It gains no permission, except to write its verdict."""
    if role.verdict:
        return
    if role.main or role.source.path.startswith(".rolegen/"):
        hint = "choose another role, or leave out --verifier to add one"
        raise refusal(f"`{role.name}` is a shared role or the main agent, so init cannot change it", hint)
    values: _Values = {("shell",): role.shell, ("verdict",): {"file": verdict_glob}, ("kind",): "verifier"}
    if role.write != "zone":
        values["write",] = verdict_glob
        edit.notes.append(f"`{role.name}` is now the verifier. It may write only `{verdict_glob}`.")
    spec = edit.spec
    if role.targets != spec.targets:
        values["targets",] = list(spec.targets)
    values |= {("as_written",): None, ("sections",): None}
    if role.returns == "review":
        values["returns",] = "report"
    edit.set_on_role(role, values)
    _allow_editing(edit, role.name)
    if warning := _verdict_format_warning(spec, role):
        edit.notes.append(warning)


def _verdict_format_warning(spec: Spec, role: Role) -> str | None:
    """Return a warning about the first line of the prompt that asks for another verdict format, if there is one."""
    for number, line in enumerate(role.prompt.lines):
        if has_verdict_format(line) and "verdict: PASS" not in line:
            place = role.prompt.place(number)
            where = "" if place.path == spec.source.path else f" ({place.path}:{place.line})"
            return (
                f'warning: the prompt of `{role.name}` asks for another verdict format{where}: "{clip(line.strip())}". '
                "The gate needs `verdict: PASS` or `verdict: FAIL`. Remove that text, or set `verdict.key`, "
                "`verdict.pass` and `verdict.fail` to match it."
            )
    return None


def _allow_editing(edit: SpecEdit, name: str) -> None:
    """Change the role's client-specific keys so that it can write its verdict, and say what changed."""
    spec = edit.apply()
    role = _role_named(spec, name)
    values: _Values = {}
    for client, old_keys in role.extras.items():
        new_keys = _keys_that_allow_editing(spec, role, client)
        for key, old in old_keys.items():
            if key not in new_keys:
                values[client, key] = NOT_INHERITED if key in spec.defaults.get(client, ()) else None
                edit.notes.append(f"{name}: removed `{client}.{key}: {old}`; `write` and `shell` set its permissions")
            elif new_keys[key] != old:
                values[client, key] = new_keys[key]
                edit.notes.append(f"{name}: added an editing tool to `{client}.{key}`, for its verdict")
    edit.set_on_role(role, values)


def _keys_that_allow_editing(spec: Spec, role: Role, client: str) -> dict[str, Any]:
    """Return the role's keys for a client, with an editing tool added, or else without the keys that deny editing."""
    file_format = CLIENTS[client].format

    def can_edit(keys: dict[str, Any]) -> bool:
        changed = replace(role, extras={client: keys})
        has_conflict = any(conflict.rule for conflict in file_format.conflicts(changed, frozenset()))
        return not has_conflict and as_rendered(spec, changed, client).can_edit

    keys = dict(role.extras[client])
    if can_edit(keys):
        return keys
    listed, tool = keys.get("tools"), file_format.editing_tool
    if tool and listed and not can_edit({"tools": listed}):
        keys["tools"] = [*listed, tool] if isinstance(listed, list) else f"{listed}, {tool}"
    return {key: value for key, value in keys.items() if can_edit({key: value})}


def _set_gate(edit: SpecEdit, verifier: str | None, preset: dict[str, Any], had_gate: bool) -> None:
    """Turn on the guard, the gate and the delegation block. The settings that the spec already has are kept."""
    spec = edit.apply()
    values: _Values = {}
    names = [verifier] if verifier else [role.name for role in spec.required_verifiers]
    if not spec.enforce:
        values["enforce",] = True
    if not spec.delegation:
        files = sorted({CLIENTS[name].main_agent.delegation_file(spec.workspace) for name in spec.targets})
        values["delegation",] = {"files": files, "roles": names}
    elif spec.delegation_roles and not set(names) <= set(spec.delegation_roles):
        values["delegation", "roles"] = list(dict.fromkeys([*spec.delegation_roles, *names]))
    if not spec.gate.covers:
        covers, written = preset["covers"], spec.keys["gate"].members() if "gate" in spec.keys else {}
        values |= {("gate", key): value for key, value in preset.items() if key not in written or key == "on_stop"}
        if had_gate and "tasks" not in written and any(map(spec.workspace.matching, spec.gate.tasks)):
            values["gate", "tasks"] = list(spec.gate.tasks)  # beside `covers`, they are not the default
        included = [glob for glob in covers if glob[0] != "!"]
        edit.notes.append(f"The gate covers {', '.join(included)}, except prose. To change that, edit `gate.covers`.")
    required = [role.name for role in spec.required_verifiers]
    if verifier and verifier not in required:
        values["gate", "require"] = [*required, verifier]
    edit.set(values)
