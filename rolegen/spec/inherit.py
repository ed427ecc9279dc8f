"""Apply `extends` and `defaults`, which give a role the keys that it does not set.

An inherited value keeps the place where it was written, so that an error in it is reported there.
"""

from dataclasses import replace

from rolegen.core.findings import Finding, clip, suggest
from rolegen.core.yamltree import Node
from rolegen.spec.definition import REQUIRED
from rolegen.spec.parse import RULE_OF_KEY, ParsedRole

_PROMPT_KEYS = ("prompt", "prompt_file")
# The keys of a single-role file that describe the file, not the role.
_NEVER_INHERITED = ("name", "version")
_MAX_CHAIN_LENGTH = 20
_MAX_PROMPT_PARTS = 200


def apply_inheritance(
    local: list[ParsedRole], shared: list[ParsedRole], defaults: ParsedRole | None, problems: list[Finding]
) -> list[ParsedRole]:
    """Return the local and the shared roles with their inherited keys, and report required keys that are missing.

    A local role whose `extends` is its own name extends the shared role of that name, and replaces it.
    """
    shared_by_name = {role.name: role for role in shared}
    by_name = shared_by_name | {role.name: role for role in local}
    replaced = {role.name for role in local if _parent_name(role) == role.name}
    kept_shared = [role for role in shared if role.name not in replaced]
    roles = []
    for role in local + kept_shared:
        chain = _inheritance_chain(role, by_name, shared_by_name, problems)
        merged = defaults
        for ancestor in reversed(chain or [role]):
            merged = _merge(merged, ancestor, problems)
        assert merged
        if chain is None:
            # The broken `extends` is already reported. Do not also report the keys that it would have supplied.
            unreported = set(REQUIRED) if "prompt_file" in merged.keys else {*REQUIRED, "prompt"}
            merged = merged._replace(invalid_keys=merged.invalid_keys | unreported)
        problems += _missing_key_errors(merged)
        roles.append(merged)
    return roles


def _parent_name(role: ParsedRole) -> str | None:
    return role.keys["extends"].text if "extends" in role.keys else None


def _inheritance_chain(
    role: ParsedRole, by_name: dict[str, ParsedRole], shared: dict[str, ParsedRole], problems: list[Finding]
) -> list[ParsedRole] | None:
    """Return the role, its parent, that role's parent, and so on.

    If a parent does not exist, or the chain has a cycle or is too long, report it and return None.
    """
    chain = [role]
    while name := _parent_name(chain[-1]):
        child = chain[-1]
        parent = shared[name] if name == child.name and name in shared else by_name.get(name)
        fault = None
        if parent is None:
            others = [other for other in by_name if other != child.name]
            fault = f"there is no role `{clip(name)}` to extend", suggest(name, others)
        elif any(parent is seen for seen in chain):
            cycle = " → ".join([*(seen.name for seen in chain), name])
            fault = f"these roles extend each other in a cycle: {cycle}", "remove one `extends`"
        elif len(chain) == _MAX_CHAIN_LENGTH:
            message = f"this chain of `extends` has more than {_MAX_CHAIN_LENGTH} roles"
            fault = message, "move the keys that they share to `defaults`"
        else:
            chain.append(parent)
        if fault:
            _report_once(Finding(child.keys["extends"].place(), *fault, role=child.name), problems)
            return None
    return chain


def _report_once(finding: Finding, problems: list[Finding]) -> None:
    if finding not in problems:
        problems.append(finding)


def _merge(base: ParsedRole | None, role: ParsedRole, problems: list[Finding]) -> ParsedRole:
    """Return `role` with the keys that it inherits from `base`.

    Two maps are merged one level deep, and an empty value removes the inherited key. Any other value, including a list,
    replaces the inherited one.
    """
    keys = dict(role.keys)
    if "prompt" in keys and any(part.get("inherit") for part in keys["prompt"].items()):
        keys["prompt"] = _expand_inherited_prompt(base, role, problems)
    if base is None:
        return role._replace(keys=keys)
    not_inherited = {*_NEVER_INHERITED, *role.invalid_keys}
    if any(role.has_key(key) for key in _PROMPT_KEYS):
        not_inherited.update(_PROMPT_KEYS)
    for key, inherited in base.keys.items():
        if key in not_inherited:
            continue
        if key not in keys:
            keys[key] = inherited
        elif isinstance(inherited.value, dict) and isinstance(keys[key].value, dict):
            removed = {name for name, node in keys[key].value.items() if node.value is None and inherited.get(name)}
            merged = {name: node for name, node in (inherited.value | keys[key].value).items() if name not in removed}
            keys[key] = replace(keys[key], value=merged)
    invalid_keys = role.invalid_keys | (base.invalid_keys - keys.keys() - not_inherited)
    return ParsedRole(role.name, replace(role.node, value=role.node.value | keys), keys, invalid_keys)


def _expand_inherited_prompt(base: ParsedRole | None, role: ParsedRole, problems: list[Finding]) -> Node:
    """Return the role's `prompt`, with each `{inherit: prompt}` replaced by the parts of the prompt of `base`."""
    inherited: list[Node] = []
    if base and "prompt" in base.keys:
        inherited = base.keys["prompt"].items()
    elif base and "prompt_file" in base.keys:
        inherited = [replace(base.keys["prompt_file"], value={"file": base.keys["prompt_file"]})]
    prompt, parts = role.keys["prompt"], []
    for part in prompt.items():
        parts += inherited if part.get("inherit") else [part]
        if part.get("inherit") and not inherited:
            _report_once(Finding(part.place(), "there is no prompt to inherit", "add `extends: ROLE`"), problems)
        if len(parts) > _MAX_PROMPT_PARTS:
            message = f"the prompt has more than {_MAX_PROMPT_PARTS} parts"
            _report_once(Finding(part.place(), message, "combine some of the parts"), problems)
            break
    return replace(prompt, value=parts)


def _missing_key_errors(role: ParsedRole) -> list[Finding]:
    place = (role.node.key or role.node).place()
    subject = f"`{clip(role.name)}`" if role.node.key else "the file"
    missing = [key for key in REQUIRED if not role.has_key(key)]
    return [
        Finding(place, f"{subject} has no `{key}`", REQUIRED[key], RULE_OF_KEY[key], role=role.name) for key in missing
    ]
