"""Parse a spec file, and put what the YAML parser says in words that lead to the fix."""

import re

from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.core.yamltext import double_quoted
from rolegen.core.yamltree import Node, YamlError, parse_yaml

_MAX_ERRORS = 20
_PAIR = re.compile(r"(\s*(?:- +)?(?:[\w.-]+: +)?)(\S.*)")
_BARE_GLOB = re.compile(r"(?:^|[\[,] *)(?:\*|!\S|\{[^:]*\}[^\s,\]])|^\[.*\w[/.]\{")


def parse(source: Source, problems: list[Finding]) -> Node | None:
    """The tree, or None. A value that only lacks quotes is reported and mended, so later errors show too."""
    text = source.text
    for _ in range(_MAX_ERRORS):
        try:
            return parse_yaml(text, tags=False)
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
    place = source.place(error.line, error.column, 1)
    if error.limit:
        return Finding(place, error.message, "flatten the structure"), None
    line = lines[place.line - 1]
    message = f"invalid YAML: {error.message}"
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return Finding(place, "a tab is used to indent", "YAML indents with spaces only"), None
    for near in (place, source.place(place.line - 1)):
        if odd := re.search(r"^\s*[\w-]*:?[^\S \t]", near.text):
            return Finding(
                source.place(near.line, odd.end(), 1),
                f"U+{ord(odd[0][-1]):04X} stands in place of a space",
                "type a plain space",
            ), None
    if line.startswith("```"):
        return Finding(place, "a Markdown fence is not YAML", "remove the ``` lines"), None
    pair = _PAIR.match(line)
    if pair and pair[1].strip() and pair[2][0] not in "\"'|>":
        lead, value = pair[1], pair[2].rstrip()
        if _BARE_GLOB.search(value) and "description" not in lead and "prompt" not in lead:
            example = '["**/*.py", "!build/**"]' if value[0] == "[" else double_quoted(value)
            found = Finding(place, "YAML reads this glob as syntax", f"quote this glob: {example}")
            return found, lead + '"**"'
        if "mapping values" in error.message or (value[0] in "`@%*&!{" and error.column > len(lead)):
            hint = "put the value in quotes, or start it with `|` on a line of its own"
            return Finding(place, message, hint), lead + double_quoted(value) if ":" in lead else None
    if "flow" in error.message or "quoted scalar" in error.message:
        hint = "close the bracket or the quote that opens on this line"
        if "escape" in error.message or "hexdecimal" in error.message:
            hint = "use single quotes, in which a backslash is plain text"
        opened = source.place(error.opened) if 0 < error.opened < place.line else place
        return Finding(opened, message, hint), None
    if "does not allow" in error.message:
        return Finding(place, message, "remove it"), None
    return Finding(place, message, "check the indent and the quotes here and on the line above"), None
