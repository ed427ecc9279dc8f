"""Step 2 of reading a spec: resolve its references to other files, other roles and named models."""

import posixpath
from dataclasses import replace
from typing import NamedTuple

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, Refusal, clip, suggest
from rolegen.core.source import Excerpt, joined, to_lf
from rolegen.core.yamltree import Node
from rolegen.guard.kernel import globs
from rolegen.prose.markdown import trim_blank_lines
from rolegen.spec import parse
from rolegen.spec.definition import REQUIRED
from rolegen.spec.model import GuidelineRef
from rolegen.spec.parse import RULE_OF_KEY, ParsedRole, ParsedSpec
from rolegen.spec.references import ReferencedFiles
from rolegen.spec.targets import DEFAULT_TARGETS
from rolegen.spec.values import globs_of

# Apply `extends` and `defaults`, which give a role the keys that it does not set.
#
# An inherited value keeps the place where it was written, so that an error in it is reported there.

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


# Step 2 of reading a spec: resolve its references to other files, other roles and named models.
#
# The roles are first collected from all files. Then each role's references are replaced by what they refer to.
# Values stay YAML nodes, and a node records its file, so an error in an inherited or included value is reported
# where that value was written.


class ResolvedRole(NamedTuple):
    """A role whose references are resolved. Its defaults are not yet filled in."""

    parsed: ParsedRole
    """Its keys, including the inherited ones."""
    prompt: Excerpt
    """All parts of its prompt, joined."""
    models: dict[str, Node]
    """The model id, for each client that has one."""
    rules: tuple[GuidelineRef, ...]
    """The guidelines that it must follow."""


def resolve_roles(
    spec: ParsedSpec, shared_roles: list[ParsedRole], files: ReferencedFiles, problems: list[Finding]
) -> list[ResolvedRole]:
    """Return the spec's own, included and shared roles. Errors are appended to `problems`."""
    local_roles = list(spec.roles)
    if "include" in spec.keys:
        local_roles += _included_roles(spec.keys["include"], files, problems)
    roles = apply_inheritance(local_roles, shared_roles, spec.defaults, problems)
    return [resolve_role(role, spec.named_models, files, problems) for role in roles]


def resolve_role(
    role: ParsedRole, named_models: dict[str, Node], files: ReferencedFiles, problems: list[Finding]
) -> ResolvedRole:
    """Resolve the prompt, the model and the guidelines of a role that already has its inherited keys."""
    prompt = _resolve_prompt(role, files, problems)
    models = _resolve_models(role, named_models, problems)
    references = role.keys["rules"].items() if "rules" in role.keys else []
    rules = tuple(_resolve_guideline(role, node, files, problems) for node in references)
    return ResolvedRole(role, prompt, models, rules)


def _included_roles(patterns: Node, files: ReferencedFiles, problems: list[Finding]) -> list[ParsedRole]:
    roles = []
    for path, place in _included_paths(patterns, files, problems).items():
        try:
            source = files.source(path, place)
        except Refusal as refused:
            problems += refused.findings
            continue
        top = parse.read_tree(source, problems)
        if top and (role := parse.role_file(top, problems)):
            roles.append(role)
    return roles


def _included_paths(patterns: Node, files: ReferencedFiles, problems: list[Finding]) -> dict[str, Place]:
    """Return the files that `include` matches, each with the place of its glob. The spec itself is left out."""
    wanted = globs_of(patterns)
    paths: dict[str, Place] = {}
    for glob, node in zip(wanted, patterns.items(), strict=True):
        if glob.startswith("!"):
            continue
        found, place = files.workspace.matching(glob), node.place()
        if not found:
            problems.append(Finding(place, f"`{clip(glob)}` matches no file", "correct the glob, or remove it"))
        paths.update({path: place for path in found if globs.covers(wanted, path)})
    paths.pop(patterns.source.path, None)
    return paths


def _resolve_prompt(role: ParsedRole, files: ReferencedFiles, problems: list[Finding]) -> Excerpt:
    """Return the role's prompt with its parts joined. A part that cannot be read is reported and left out."""
    if fault := _prompt_keys_fault(role):
        problems.append(Finding((role.node.key or role.node).place(), *fault, role=role.name))
        return Excerpt("", role.node.source, role.node.line)
    parts = []
    listed_parts = role.keys["prompt"].items() if "prompt" in role.keys else []
    nodes = [role.keys["prompt_file"]] if "prompt_file" in role.keys else listed_parts
    for node in nodes:
        file = node.get("file") if listed_parts else node
        try:
            if file:
                parts.append(files.prompt(_prompt_path(file, files), file.place()))
            elif isinstance(node.value, str):
                parts.append(_inline_prompt(node))
            else:
                problems.append(Finding(node.place(), "this part is empty", "write `{file: PATH}`", role=role.name))
        except Refusal as refused:
            problems += [finding for finding in refused.findings if finding not in problems]
    return joined(parts) if parts else Excerpt("", role.node.source, role.node.line)


def _prompt_keys_fault(role: ParsedRole) -> tuple[str, str] | None:
    """Check that the role has exactly one of `prompt` and `prompt_file`."""
    inline, in_file = role.has_key("prompt"), role.has_key("prompt_file")
    if inline and in_file:
        return f"`{clip(role.name)}` has both `prompt` and `prompt_file`", "keep one of them"
    if not inline and not in_file:
        return f"`{clip(role.name)}` has no prompt", "add `prompt:` with its instructions, or `prompt_file:`"
    return None


def _inline_prompt(node: Node) -> Excerpt:
    is_block = node.style in ("|", ">")
    first_line = node.line + 1 if is_block else node.line
    return Excerpt(trim_blank_lines(to_lf(node.value)), node.source, first_line, node.end_line)


def _prompt_path(node: Node, files: ReferencedFiles) -> str:
    """Return the path of a prompt file, relative to the project root.

    The file is looked for from the project root first, and then from the folder of the YAML file that names it.
    """
    path: str = node.value
    nearby_path = posixpath.normpath(posixpath.join(posixpath.dirname(node.source.path), path))
    if nearby_path != path and not files.workspace.exists(path) and files.workspace.exists(nearby_path):
        return nearby_path
    return posixpath.normpath(path)


def _resolve_models(role: ParsedRole, named_models: dict[str, Node], problems: list[Finding]) -> dict[str, Node]:
    """Return the role's model id by client, looking up a name under `models` if it uses one."""
    node = role.keys.get("model")
    if node is None or node.value == "inherit":
        return {}
    if isinstance(node.value, dict):
        return node.members()
    if node.value in named_models:
        return named_models[node.value].members()
    if named_models:
        hint = suggest(node.value, [*named_models, "inherit"])
    else:
        hint = f"model ids differ by client: write `model: {{{DEFAULT_TARGETS[0]}: {clip(node.value)}}}`"
    problems.append(Finding(node.place(), f"`{clip(node.value)}` is not a name under `models`", hint, role=role.name))
    return {}


def _resolve_guideline(role: ParsedRole, node: Node, files: ReferencedFiles, problems: list[Finding]) -> GuidelineRef:
    """Return one entry of the role's `rules`. The file is read only if the entry is `{embed: …}`."""
    embed = node.get("embed")
    reference = embed or node
    file, _, heading = reference.value.partition("#")
    file, heading, place = posixpath.normpath(file.strip()), heading.strip(), reference.place()
    if not embed:
        return GuidelineRef(file, heading, None, place)
    try:
        return GuidelineRef(file, heading, files.section(file, heading, place), place)
    except Refusal as refused:
        problems += [found._replace(rule=rule_ids.BROKEN_REFERENCE, role=role.name) for found in refused.findings]
        return GuidelineRef(file, heading, "", place)
