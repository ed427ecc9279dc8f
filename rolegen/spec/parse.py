"""Step 1 of reading a spec: parse one file, validate it, and split it into its roles and settings."""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, clip
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError, parse_yaml
from rolegen.prose.markdown import header_end, trim_blank_lines
from rolegen.spec import definition, values
from rolegen.spec.model import MARKDOWN_SUFFIXES
from rolegen.spec.shapes import Shape, validate

# Parse a spec or a role's file, and turn the parser's errors into messages that say how to fix them.

_MAX_ERRORS = 20
# Splits a line into its prefix and its value: `  - key: ` and `some value`.
_PREFIX_AND_VALUE = regex(r"(\s*(?:- +)?(?:[\w.-]+: +)?)(\S.*)")
# Matches up to an unusual space, such as a no-break space, in the indent or right after a key.
_NON_ASCII_SPACE = regex(r"^\s*[\w-]*:?[^\S \t]")
# Matches a value with a glob that YAML reads as syntax: `*.py`, `!build/**`, `{a,b}/x` or `[src/{a,b}]`.
_UNQUOTED_GLOB = regex(r"(?:^|[\[,] *)(?:\*|!\S|\{[^:]*\}[^\s,\]])|^\[.*\w[/.]\{")


def read_tree(source: Source, problems: list[Finding]) -> Node | None:
    """Return the tree of a YAML file, or None if it cannot be parsed. Errors are appended to `problems`.

    A Markdown file gives the tree of its header, with its body as `prompt`, and its own name as the default `name`.
    """
    if not source.path.endswith(MARKDOWN_SUFFIXES):
        return _read_yaml(source, source.text, problems)
    end = header_end(source.lines)
    if not end:
        hint = "start it with the role's keys between two `---` lines, or leave it out of `include` with a `!` glob"
        problems.append(Finding(source.place(), "this file has no header, so it defines no role", hint))
        return None
    top = _read_yaml(source, "\n".join(source.lines[: end - 1]) + "\n", problems)
    if top is None or not isinstance(top.value, dict):
        return top
    name = PurePosixPath(source.path).stem.removesuffix(".agent")
    top.value.setdefault("name", Node(name, 1, 1, text=name, source=source))
    body = "\n".join(source.lines[end:])
    if prompt := trim_blank_lines(body):
        for key in ("prompt", "prompt_file"):
            if other := top.value.pop(key, None):
                message = f"the file has both `{key}` and a prompt under its header"
                problems.append(Finding((other.key or other).place(), message, "keep one of them"))
        line_above = end + body[: body.index(prompt)].count("\n")
        top.value["prompt"] = Node(prompt, line_above, 1, len(source.lines), text=prompt, style="|", source=source)
    return top


def _read_yaml(source: Source, text: str, problems: list[Finding]) -> Node | None:
    """Return the tree of `text`, which is the start of the file.

    A value that only lacks quotes is reported and then fixed in memory, so that later errors are found too.
    """
    for _ in range(_MAX_ERRORS):
        try:
            return parse_yaml(text, tags=False, source=source)
        except YamlError as error:
            lines = text.split("\n")
            finding, fixed_line = _explain(error, source, lines)
            problems.append(finding)
            if fixed_line is None:
                return None
            lines[finding.place.line - 1] = fixed_line
            text = "\n".join(lines)
    return None


def _explain(error: YamlError, source: Source, lines: list[str]) -> tuple[Finding, str | None]:
    """Return the finding for a YAML error, and a replacement for the faulty line if one would let parsing go on."""
    place = source.place(error.line, error.column, 1)
    line = lines[place.line - 1]
    if error.limit:
        return Finding(place, error.message, "flatten the structure"), None
    if found := _paste_error(source, place, line):
        return found, None
    if explained := _missing_quotes_error(error, place, line):
        return explained
    return _generic_error(error, source, place), None


def _paste_error(source: Source, place: Place, line: str) -> Finding | None:
    """Return a finding if the cause is typical of pasted text: a tab, an unusual space or a Markdown code fence."""
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent:
        return Finding(place, "a tab is used to indent", "YAML indents with spaces only")
    for candidate in (place, source.place(place.line - 1)):
        if space := _NON_ASCII_SPACE.search(candidate.text):
            message = f"U+{ord(space[0][-1]):04X} is used instead of a space"
            return Finding(source.place(candidate.line, space.end(), 1), message, "type a plain space")
    if line.startswith("```"):
        return Finding(place, "a Markdown fence is not YAML", "remove the ``` lines")
    return None


def _missing_quotes_error(error: YamlError, place: Place, line: str) -> tuple[Finding, str | None] | None:
    """Return what `_explain` returns if the line has a value that needs quotes, and None otherwise."""
    match = _PREFIX_AND_VALUE.match(line)
    if match is None:
        return None
    prefix, value = match[1], match[2].rstrip()
    if not prefix.strip() or value[0] in "\"'|>":
        return None
    is_prose = "description" in prefix or "prompt" in prefix
    if not is_prose and _UNQUOTED_GLOB.search(value):
        example = '["**/*.py", "!build/**"]' if value[0] == "[" else double_quoted(value)
        placeholder_line = prefix + '"**"'
        return Finding(place, "YAML reads this glob as syntax", f"quote this glob: {example}"), placeholder_line
    starts_like_syntax = value[0] in "`@%*&!{" and error.column > len(prefix)
    if "mapping values" in error.message or starts_like_syntax:
        hint = "put the value in quotes, or start it with `|` on a line of its own"
        fixed_line = prefix + double_quoted(value) if ":" in prefix else None
        return Finding(place, f"invalid YAML: {error.message}", hint), fixed_line
    return None


def _generic_error(error: YamlError, source: Source, place: Place) -> Finding:
    """Return a finding with the parser's own message, and a hint that suits it."""
    hint = "check the indent and the quotes here and on the line above"
    if "flow" in error.message or "quoted scalar" in error.message:
        hint = "close the bracket or the quote that opens on this line"
        if "escape" in error.message or "hexdecimal" in error.message:  # libyaml spells it this way.
            hint = "use single quotes, in which a backslash is plain text"
        if 0 < error.opened < place.line:
            place = source.place(error.opened)
    elif "does not allow" in error.message:
        hint = "remove it"
    return Finding(place, f"invalid YAML: {error.message}", hint)


# Step 1 of reading a spec: validate one file's YAML tree, and split it into roles. No other file is opened.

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
