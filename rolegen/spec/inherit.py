"""`extends` and `defaults`: give each role the keys that it does not set. Each value keeps the place it was written."""

from dataclasses import replace

from rolegen.core.findings import Finding, clip, suggest
from rolegen.core.yamltree import Node
from rolegen.spec.definition import REQUIRED
from rolegen.spec.parse import RULE_OF_KEY, ParsedRole

_PROMPT_KEYS = ("prompt", "prompt_file")
_MOST_ANCESTORS = 20
_MOST_PARTS = 200


def completed(
    own: list[ParsedRole], shared: list[ParsedRole], defaults: ParsedRole | None, problems: list[Finding]
) -> list[ParsedRole]:
    """A role that extends its own name takes the place of the shared role of that name."""
    shared_by_name = {role.name: role for role in shared}
    by_name = shared_by_name | {role.name: role for role in own}
    replaced = {role.name for role in own if _parent_name(role) == role.name}
    roles = []
    for role in (*own, *(role for role in shared if role.name not in replaced)):
        line = _ancestry(role, by_name, shared_by_name, problems)
        whole = defaults
        for ancestor in reversed(line or [role]):
            whole = _over(whole, ancestor, problems)
        assert whole
        if line is None:  # what it lacks follows from a fault that is reported already
            whole = whole._replace(
                faulty=whole.faulty | {*REQUIRED, *([] if "prompt_file" in whole.keys else ["prompt"])}
            )
        problems += _missing(whole)
        roles.append(whole)
    return roles


def _parent_name(role: ParsedRole) -> str | None:
    return role.keys["extends"].text if "extends" in role.keys else None


def _ancestry(
    role: ParsedRole, by_name: dict[str, ParsedRole], shared: dict[str, ParsedRole], problems: list[Finding]
) -> list[ParsedRole] | None:
    """The role, its parent, and so on. None where the line is broken."""
    line = [role]
    while name := _parent_name(line[-1]):
        parent = shared[name] if name == line[-1].name and name in shared else by_name.get(name)
        fault = None
        if parent is None:
            others = [other for other in by_name if other != line[-1].name]
            fault = f"there is no role `{clip(name)}` to extend", suggest(name, others)
        elif any(parent is seen for seen in line):
            circle = " → ".join([*(seen.name for seen in line), name])
            fault = f"these roles extend each other in a cycle: {circle}", "remove one `extends`"
        elif len(line) == _MOST_ANCESTORS:
            fault = f"roles extend each other more than {_MOST_ANCESTORS} deep", "move what they share to `defaults`"
        else:
            line.append(parent)
        if fault:
            _report(Finding(line[-1].keys["extends"].place(), *fault, role=line[-1].name), problems)
            return None
    return line


def _report(finding: Finding, problems: list[Finding]) -> None:
    if finding not in problems:
        problems.append(finding)


def _over(base: ParsedRole | None, role: ParsedRole, problems: list[Finding]) -> ParsedRole:
    """A map is merged key by key. Any other value, a list too, replaces the inherited one."""
    keys = dict(role.keys)
    if "prompt" in keys and any(part.get("inherit") for part in keys["prompt"].items()):
        keys["prompt"] = _spliced(base, role, problems)
    if base is None:
        return role._replace(keys=keys)
    overridden = {"name", "version", *role.faulty, *(_PROMPT_KEYS if any(map(role.mentions, _PROMPT_KEYS)) else ())}
    for key, inherited in base.keys.items():
        if key in overridden:
            continue
        if key not in keys:
            keys[key] = inherited
        elif isinstance(inherited.value, dict) and isinstance(keys[key].value, dict):
            keys[key] = replace(keys[key], value=inherited.value | keys[key].value)
    faulty = role.faulty | (base.faulty - keys.keys() - overridden)
    return ParsedRole(role.name, replace(role.node, value=role.node.value | keys), keys, faulty)


def _spliced(base: ParsedRole | None, role: ParsedRole, problems: list[Finding]) -> Node:
    """The role's prompt, with the inherited parts in place of `{inherit: prompt}`."""
    inherited: list[Node] = []
    if base and "prompt" in base.keys:
        inherited = base.keys["prompt"].items()
    elif base and "prompt_file" in base.keys:
        inherited = [replace(base.keys["prompt_file"], value={"file": base.keys["prompt_file"]})]
    prompt, parts = role.keys["prompt"], []
    for part in prompt.items():
        parts += inherited if part.get("inherit") else [part]
        if part.get("inherit") and not inherited:
            _report(Finding(part.place(), "there is no prompt to inherit", "add `extends: ROLE`"), problems)
        if len(parts) > _MOST_PARTS:
            _report(Finding(part.place(), f"the prompt has over {_MOST_PARTS} parts", "join some"), problems)
            break
    return replace(prompt, value=parts)


def _missing(role: ParsedRole) -> list[Finding]:
    place, subject = (role.node.key or role.node).place(), f"`{clip(role.name)}`" if role.node.key else "the file"
    lacking = [key for key in REQUIRED if not role.mentions(key)]
    return [
        Finding(place, f"{subject} has no `{key}`", REQUIRED[key], RULE_OF_KEY[key], role=role.name) for key in lacking
    ]
