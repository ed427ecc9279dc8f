"""Which files in `.cursor/rules` Cursor loads, and how."""

import re
from collections.abc import Iterator

from rolegen.clients import header
from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.prose.markdown import header_end

FOLDER = ".cursor/rules/"
_ALWAYS = re.compile(r"(alwaysApply: *)(?!true\s*$)[\"']?(?i:true|yes|on)\b")
_GLOBS = re.compile(r"(globs: *)(\[ *[^\s\]].*\])\s*$")


def rule_faults(source: Source) -> Iterator[Finding]:
    end = header_end(source.lines)
    if not source.path.endswith(".mdc"):
        yield Finding(source.place(), "Cursor loads only `.mdc` rules", "rename it, and give it a header")
        return
    if not end:
        message = "Cursor does not load a rule that does not start with a header"
        yield Finding(source.place(), message, "start it with `---`, `alwaysApply: true`, `---`")
    lines = source.lines[:end]
    is_always = any(line.split() == ["alwaysApply:", "true"] for line in lines)
    for number, line in enumerate(lines, 1):
        if found := _ALWAYS.match(line):
            value, message = "true", "Cursor takes only a bare, lower-case `true`, so this rule is manual"
        elif not is_always and (found := _GLOBS.match(line)):
            value = ",".join(item.strip(" \"'") for item in found[2][1:-1].split(","))
            message = "Cursor keeps the brackets as part of the glob, so it matches no file"
        else:
            continue
        column = found.end(1) + 1
        yield Finding(
            source.place(number, column, len(line) - column + 1),
            message,
            f"write `{found[1]}{value}`",
            fix=header.rewrite(source, number, column, number, value, safe="#" not in line and "{" not in line),
        )
