"""Parse a spec or a role's file, and turn the parser's errors into messages that say how to fix them."""

import re
from pathlib import PurePosixPath

from rolegen.core.findings import Finding, Place
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError, parse_yaml
from rolegen.prose.markdown import header_end, trim_blank_lines

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdc")
_MAX_ERRORS = 20
# Splits a line into its prefix and its value: `  - key: ` and `some value`.
_PREFIX_AND_VALUE = re.compile(r"(\s*(?:- +)?(?:[\w.-]+: +)?)(\S.*)")
# Matches up to an unusual space, such as a no-break space, in the indent or right after a key.
_NON_ASCII_SPACE = re.compile(r"^\s*[\w-]*:?[^\S \t]")
# Matches a value with a glob that YAML reads as syntax: `*.py`, `!build/**`, `{a,b}/x` or `[src/{a,b}]`.
_UNQUOTED_GLOB = re.compile(r"(?:^|[\[,] *)(?:\*|!\S|\{[^:]*\}[^\s,\]])|^\[.*\w[/.]\{")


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
