"""Step 1 of reading a spec: one file becomes a tree, checked against the definition. No other file is opened."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, clip
from rolegen.core.yamltree import Node
from rolegen.spec import definition, values
from rolegen.spec.shapes import Shape, validate

# What makes render refuse these keys is a finding to the linter.
RULE_OF_KEY = {"write": rule_ids.MISSING_WRITE_SCOPE, "description": rule_ids.TITLE_DESCRIPTION}
# No role can have this name.
_DEFAULTS = "(defaults)"


class ParsedRole(NamedTuple):
    """`keys` passed validation. `faulty` names those that were written but did not, and are reported already."""

    name: str
    node: Node
    keys: dict[str, Node]
    faulty: frozenset[str]

    def mentions(self, key: str) -> bool:
        return key in self.keys or key in self.faulty


class ParsedSpec(NamedTuple):
    """`keys` are the top-level keys that passed validation."""

    keys: dict[str, Node]
    roles: list[ParsedRole]
    tiers: dict[str, Node]
    defaults: ParsedRole | None = None


def spec_file(top: Node, problems: list[Finding]) -> ParsedSpec:
    bad_keys = _validate(definition.SPEC, top, problems)
    roles = []
    for name, node in top.members_of("roles").items():
        if fault := values.name_fault(name):
            problems.append(Finding((node.key or node).place(), *fault))
        if isinstance(node.value, dict):
            roles.append(_role(name, node, bad_keys[name], problems))
    given = top.get("defaults")
    defaults = _role(_DEFAULTS, given, bad_keys[_DEFAULTS], problems) if given and given.members() else None
    return ParsedSpec(_sound_keys(top, bad_keys[None]), roles, top.members_of("models"), defaults)


def role_file(top: Node, problems: list[Finding]) -> ParsedRole | None:
    """The one role that a file holds; None if the file is not a map of keys."""
    bad_keys = _validate(definition.ROLE_FILE, top, problems)
    if not isinstance(top.value, dict):
        return None
    given = top.get("name")
    name = given.text if given else PurePosixPath(top.source.path).stem
    return _role(name, top, bad_keys[None], problems)


def _validate(shape: Shape, top: Node, problems: list[Finding]) -> dict[str | None, set[str]]:
    """Report what does not fit. Returns the bad keys of each role, and under None those of the file."""
    bad_keys: dict[str | None, set[str]] = defaultdict(set)
    own_name = top.get("name")
    for node, trail, message, hint in validate(shape, top):
        role = None
        if len(trail) > 1 and trail[0] == "roles":
            role, trail = trail[1], trail[2:]
        owner = role
        if not role and len(trail) > 1 and trail[0] == "defaults":
            owner, trail = _DEFAULTS, trail[1:]
        rule = ""
        if trail:
            bad_keys[owner].add(trail[0])
            rule = RULE_OF_KEY.get(trail[0], "")
        if not role and own_name:
            role = own_name.text
        problems.append(Finding(node.place(), message, hint, rule, role=role))
    return bad_keys


def _sound_keys(node: Node, bad_keys: set[str]) -> dict[str, Node]:
    return {key: value for key, value in node.members().items() if key not in bad_keys}


def _role(name: str, node: Node, bad_keys: set[str], problems: list[Finding]) -> ParsedRole:
    keys = _sound_keys(node, bad_keys)
    for key in ("description", "prompt"):
        for text in keys[key].items() if key in keys else ():
            if isinstance(text.value, str) and (lost := _lost_to_comment(text)):
                message, rule = f"YAML drops `{clip(lost)}` as a comment", RULE_OF_KEY.get(key, "")
                problems.append(Finding(text.place(), message, "put the value in quotes", rule, role=name))
    return ParsedRole(name, node, keys, frozenset(bad_keys.intersection(node.members())))


def _lost_to_comment(node: Node) -> str:
    """`fix #12` is `fix` to YAML. A real comment has a space after its `#`."""
    if node.style:
        return ""
    rest = node.source.lines[node.end_line - 1][node.end_column - 1 :].strip()
    if rest.startswith("#") and rest[1:2].strip():
        return rest
    return ""
