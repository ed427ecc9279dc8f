"""Check that Cursor loads the guideline files in `.cursor/rules` as their authors intend."""

from collections.abc import Iterator

from rolegen.clients import header
from rolegen.core.findings import Finding
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.prose.markdown import header_end

FOLDER = ".cursor/rules/"
# Matches a value that means true to its author but not to Cursor, such as `alwaysApply: True` or `alwaysApply: "true"`.
_MISREAD_TRUE = regex(r"(alwaysApply: *)(?!true\s*$)[\"']?(?i:true|yes|on)\b")
# Matches globs that are written as a YAML list, such as `globs: ["*.py", "*.js"]`.
_GLOB_LIST = regex(r"(globs: *)(\[ *[^\s\]].*\])\s*$")


def check_file(source: Source) -> Iterator[Finding]:
    """Yield a finding for each reason why Cursor would skip a guideline file, or not apply it as intended."""
    end = header_end(source.lines)
    if not source.path.endswith(".mdc"):
        yield Finding(
            source.place(), "Cursor loads only `.mdc` files from this folder", "rename it, and give it a header"
        )
        return
    if not end:
        message = "Cursor does not load this file, because it does not start with a header"
        yield Finding(source.place(), message, "start it with `---`, `alwaysApply: true`, `---`")
    lines = source.lines[:end]
    always_applies = any(line.split() == ["alwaysApply:", "true"] for line in lines)
    for number, line in enumerate(lines, 1):
        if found := _MISREAD_TRUE.match(line):
            value = "true"
            message = "Cursor accepts only an unquoted, lower-case `true`, so it does not always apply this file"
        elif not always_applies and (found := _GLOB_LIST.match(line)):
            value = ",".join(item.strip(" \"'") for item in found[2][1:-1].split(","))
            message = "Cursor keeps the brackets as part of the glob, so it matches no file"
        else:
            continue
        column = found.end(1) + 1
        place = source.place(number, column, len(line) - column + 1)
        is_safe = "{" not in line  # The fix could split a glob such as `*.{js,ts}`.
        fix = header.replace_value(source, number, column, number, value, safe=is_safe)
        yield Finding(place, message, f"write `{found[1]}{value}`", fix=fix)
