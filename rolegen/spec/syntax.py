"""Read a spec file as YAML, and put what the YAML parser says in words that lead to the fix."""

import re

from rolegen.core.findings import Finding, Place
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError, parse_yaml

_MAX_ERRORS = 20
_PAIR = re.compile(r"(\s*(?:- +)?(?:[\w.-]+: +)?)(\S.*)")
_ODD_SPACE = re.compile(r"^\s*[\w-]*:?[^\S \t]")
_BARE_GLOB = re.compile(r"(?:^|[\[,] *)(?:\*|!\S|\{[^:]*\}[^\s,\]])|^\[.*\w[/.]\{")


def read_tree(source: Source, problems: list[Finding]) -> Node | None:
    """The tree, or None. A value that only lacks quotes is reported and mended, so later errors show too."""
    text = source.text
    for _ in range(_MAX_ERRORS):
        try:
            return parse_yaml(text, tags=False, source=source)
        except YamlError as error:
            lines = text.split("\n")
            finding, mended = _explain(error, source, lines)
            problems.append(finding)
            if mended is None:
                return None
            lines[finding.place.line - 1] = mended
            text = "\n".join(lines)
    return None


def _explain(error: YamlError, source: Source, lines: list[str]) -> tuple[Finding, str | None]:
    """The finding, and the line as it should be where that is plain."""
    place = source.place(error.line, error.column, 1)
    line = lines[place.line - 1]
    if error.limit:
        return Finding(place, error.message, "flatten the structure"), None
    if found := _pasted_in(source, place, line):
        return found, None
    if explained := _missing_quotes(error, place, line):
        return explained
    return _in_parsers_words(error, source, place), None


def _pasted_in(source: Source, place: Place, line: str) -> Finding | None:
    """What editors and web pages put into a file unasked."""
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent:
        return Finding(place, "a tab is used to indent", "YAML indents with spaces only")
    for near in (place, source.place(place.line - 1)):
        if odd := _ODD_SPACE.search(near.text):
            message = f"U+{ord(odd[0][-1]):04X} stands in place of a space"
            return Finding(source.place(near.line, odd.end(), 1), message, "type a plain space")
    if line.startswith("```"):
        return Finding(place, "a Markdown fence is not YAML", "remove the ``` lines")
    return None


def _missing_quotes(error: YamlError, place: Place, line: str) -> tuple[Finding, str | None] | None:
    pair = _PAIR.match(line)
    if pair is None:
        return None
    lead, value = pair[1], pair[2].rstrip()
    if not lead.strip() or value[0] in "\"'|>":
        return None
    is_prose = "description" in lead or "prompt" in lead
    if not is_prose and _BARE_GLOB.search(value):
        example = '["**/*.py", "!build/**"]' if value[0] == "[" else double_quoted(value)
        return Finding(place, "YAML reads this glob as syntax", f"quote this glob: {example}"), lead + '"**"'
    starts_like_syntax = value[0] in "`@%*&!{" and error.column > len(lead)
    if "mapping values" in error.message or starts_like_syntax:
        hint = "put the value in quotes, or start it with `|` on a line of its own"
        mended = lead + double_quoted(value) if ":" in lead else None
        return Finding(place, f"invalid YAML: {error.message}", hint), mended
    return None


def _in_parsers_words(error: YamlError, source: Source, place: Place) -> Finding:
    hint = "check the indent and the quotes here and on the line above"
    if "flow" in error.message or "quoted scalar" in error.message:
        hint = "close the bracket or the quote that opens on this line"
        if "escape" in error.message or "hexdecimal" in error.message:
            hint = "use single quotes, in which a backslash is plain text"
        if 0 < error.opened < place.line:
            place = source.place(error.opened)
    elif "does not allow" in error.message:
        hint = "remove it"
    return Finding(place, f"invalid YAML: {error.message}", hint)
