"""Step 1 of reading a spec: validate one file's YAML tree, and split it into roles. No other file is opened."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, clip
from rolegen.core.yamltree import Node
from rolegen.spec import definition, values
from rolegen.spec.shapes import Shape, validate

# Lint reports an error in one of these keys as a finding of this rule. An error with no rule id stops lint.
RULE_OF_KEY = {"write": rule_ids.MISSING_WRITE_SCOPE, "description": rule_ids.TITLE_DESCRIPTION}
# `defaults` is parsed like a role, under a name that is not valid for a real role.
_DEFAULTS_NAME = "(defaults)"


class ParsedRole(NamedTuple):
    """One role as it is written in YAML. The files and models that it refers to are not yet looked up."""

    name: str
    node: Node
    """The role's YAML map."""
    keys: dict[str, Node]
    """The keys that passed validation."""
    invalid_keys: frozenset[str]
    """The keys that failed validation. They are already reported, so later steps must not report them as missing."""

    def has_key(self, key: str) -> bool:
        """Return whether the key is set, whether or not its value is valid."""
        return key in self.keys or key in self.invalid_keys


class ParsedSpec(NamedTuple):
    """A spec as it is written in one file, without its included and shared roles."""

    keys: dict[str, Node]
    """The top-level keys that passed validation."""
    roles: list[ParsedRole]
    named_models: dict[str, Node]
    """The entries under `models`."""
    defaults: ParsedRole | None = None


def spec_file(top: Node, problems: list[Finding]) -> ParsedSpec:
    """Return the spec whose YAML tree is `top`. Errors are appended to `problems`."""
    invalid_keys = _validate(definition.SPEC, top, problems)
    roles = []
    for name, node in top.members_of("roles").items():
        if fault := values.name_fault(name):
            problems.append(Finding((node.key or node).place(), *fault))
        if isinstance(node.value, dict):
            roles.append(_parse_role(name, node, invalid_keys[name], problems))
    defaults, defaults_node = None, top.get("defaults")
    if defaults_node and defaults_node.members():
        defaults = _parse_role(_DEFAULTS_NAME, defaults_node, invalid_keys[_DEFAULTS_NAME], problems)
    return ParsedSpec(_valid_keys(top, invalid_keys[None]), roles, top.members_of("models"), defaults)


def role_file(top: Node, problems: list[Finding]) -> ParsedRole | None:
    """Return the role of a single-role file, or None if the file is not a map. Errors are appended to `problems`."""
    invalid_keys = _validate(definition.ROLE_FILE, top, problems)
    if not isinstance(top.value, dict):
        return None
    name_node = top.get("name")
    name = name_node.text if name_node else PurePosixPath(top.source.path).stem
    return _parse_role(name, top, invalid_keys[None], problems)


def _validate(shape: Shape, top: Node, problems: list[Finding]) -> dict[str | None, set[str]]:
    """Report each mismatch with `shape`, and return the invalid keys by role name. Top-level keys are under None."""
    invalid_keys: dict[str | None, set[str]] = defaultdict(set)
    name_node = top.get("name")
    for node, key_path, message, hint in validate(shape, top):
        role = None
        if len(key_path) > 1 and key_path[0] == "roles":
            role, key_path = key_path[1], key_path[2:]
        owner = role
        if not role and len(key_path) > 1 and key_path[0] == "defaults":
            owner, key_path = _DEFAULTS_NAME, key_path[1:]
        rule = ""
        if key_path:
            invalid_keys[owner].add(key_path[0])
            rule = RULE_OF_KEY.get(key_path[0], "")
        if not role and name_node:
            role = name_node.text
        problems.append(Finding(node.place(), message, hint, rule, role=role))
    return invalid_keys


def _valid_keys(node: Node, invalid_keys: set[str]) -> dict[str, Node]:
    return {key: value for key, value in node.members().items() if key not in invalid_keys}


def _parse_role(name: str, node: Node, invalid_keys: set[str], problems: list[Finding]) -> ParsedRole:
    """Return the role, and report any text of its description or prompt that YAML dropped as a comment."""
    keys = _valid_keys(node, invalid_keys)
    for key in ("description", "prompt"):
        if key not in keys:
            continue
        for part in keys[key].items():
            if isinstance(part.value, str) and (dropped := _accidental_comment(part)):
                message, rule = f"YAML drops `{clip(dropped)}` as a comment", RULE_OF_KEY.get(key, "")
                problems.append(Finding(part.place(), message, "put the value in quotes", rule, role=name))
    return ParsedRole(name, node, keys, frozenset(invalid_keys.intersection(node.members())))


def _accidental_comment(node: Node) -> str:
    """Return the end of an unquoted value that YAML read as a comment, such as `#12` in `fix #12`, or "".

    A `#` that is followed by a space is treated as an intended comment.
    """
    if node.style:
        return ""
    rest = node.source.lines[node.end_line - 1][node.end_column - 1 :].strip()
    if rest.startswith("#") and rest[1:2].strip():
        return rest
    return ""
