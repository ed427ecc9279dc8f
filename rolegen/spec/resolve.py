"""Step 2 of reading a spec: follow whatever points elsewhere, until each role stands alone.

First the roles are gathered from all their files; then each one's references are replaced by what they name.
Values stay nodes, which know their file, so one that came from elsewhere is still reported where it was written.
"""

import posixpath
from typing import NamedTuple

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, Refusal, clip, suggest
from rolegen.core.source import Excerpt, joined, to_lf
from rolegen.core.yamltree import Node
from rolegen.prose.markdown import trim_blank_lines
from rolegen.runtime.kernel import globs
from rolegen.spec import inherit, parse, shared, syntax
from rolegen.spec.model import RuleRef
from rolegen.spec.parse import ParsedRole, ParsedSpec
from rolegen.spec.references import Referenced
from rolegen.spec.settings import globs_of, strings
from rolegen.spec.targets import DEFAULT_TARGETS


class ResolvedRole(NamedTuple):
    """`models` holds a node for each client that has an entry."""

    parsed: ParsedRole
    prompt: Excerpt
    models: dict[str, Node]
    rules: tuple[RuleRef, ...]


def all_roles(spec: ParsedSpec, files: Referenced, problems: list[Finding]) -> list[ResolvedRole]:
    gathered = list(spec.roles)
    if "include" in spec.keys:
        gathered += _included_roles(spec.keys["include"], files, problems)
    borrowed = []
    if "shared" in spec.keys:
        targets = strings(spec.keys.get("targets")) or DEFAULT_TARGETS
        borrowed = shared.shared_roles(spec.keys["shared"], targets, files, problems)
    whole = inherit.completed(gathered, borrowed, spec.defaults, problems)
    return [one_role(role, spec.tiers, files, problems) for role in whole]


def one_role(role: ParsedRole, tiers: dict[str, Node], files: Referenced, problems: list[Finding]) -> ResolvedRole:
    prompt = _prompt(role, files, problems)
    models = _models(role, tiers, problems)
    references = role.keys["rules"].items() if "rules" in role.keys else []
    rules = tuple(_rule(role, node, files, problems) for node in references)
    return ResolvedRole(role, prompt, models, rules)


def _included_roles(patterns: Node, files: Referenced, problems: list[Finding]) -> list[ParsedRole]:
    roles = []
    for path, place in _included_paths(patterns, files, problems).items():
        try:
            source = files.source(path, place)
        except Refusal as refused:
            problems += refused.findings
            continue
        top = syntax.read_tree(source, problems)
        if top and (role := parse.role_file(top, problems)):
            roles.append(role)
    return roles


def _included_paths(patterns: Node, files: Referenced, problems: list[Finding]) -> dict[str, Place]:
    """Each file, with the place of the glob that brings it in."""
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


def _prompt(role: ParsedRole, files: Referenced, problems: list[Finding]) -> Excerpt:
    """Empty where it cannot be had; the cause is then among the problems."""
    if fault := _prompt_keys_fault(role):
        problems.append(Finding((role.node.key or role.node).place(), *fault, role=role.name))
        return Excerpt("", role.node.source, role.node.line)
    parts = []
    written = role.keys["prompt"].items() if "prompt" in role.keys else []
    for node in [role.keys["prompt_file"]] if "prompt_file" in role.keys else written:
        file = node.get("file") if written else node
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
    inline, in_file = role.mentions("prompt"), role.mentions("prompt_file")
    if inline and in_file:
        return f"`{clip(role.name)}` has both `prompt` and `prompt_file`", "keep one of them"
    if not inline and not in_file:
        return f"`{clip(role.name)}` has no prompt", "add `prompt:` with its instructions, or `prompt_file:`"
    return None


def _inline_prompt(node: Node) -> Excerpt:
    is_block = node.style in ("|", ">")
    first_line = node.line + 1 if is_block else node.line
    return Excerpt(trim_blank_lines(to_lf(node.value)), node.source, first_line, node.end_line)


def _prompt_path(node: Node, files: Referenced) -> str:
    """From the project root; failing that, from the folder of the file that names it."""
    path: str = node.value
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(node.source.path), path))
    if beside != path and not files.workspace.exists(path) and files.workspace.exists(beside):
        return beside
    return posixpath.normpath(path)


def _models(role: ParsedRole, tiers: dict[str, Node], problems: list[Finding]) -> dict[str, Node]:
    node = role.keys.get("model")
    if node is None or node.value == "inherit":
        return {}
    if isinstance(node.value, dict):
        return node.members()
    if node.value in tiers:
        return tiers[node.value].members()
    if tiers:
        hint = suggest(node.value, [*tiers, "inherit"])
    else:
        hint = f"model ids differ by client: write `model: {{{DEFAULT_TARGETS[0]}: {clip(node.value)}}}`"
    problems.append(Finding(node.place(), f"`{clip(node.value)}` is not a name under `models`", hint, role=role.name))
    return {}


def _rule(role: ParsedRole, node: Node, files: Referenced, problems: list[Finding]) -> RuleRef:
    embed = node.get("embed")
    reference = embed or node
    file, _, heading = reference.value.partition("#")
    file, heading, place = posixpath.normpath(file.strip()), heading.strip(), reference.place()
    if not embed:
        return RuleRef(file, heading, None, place)
    try:
        return RuleRef(file, heading, files.section(file, heading, place), place)
    except Refusal as refused:
        problems += [found._replace(rule=rule_ids.BROKEN_REFERENCE, role=role.name) for found in refused.findings]
        return RuleRef(file, heading, "", place)
