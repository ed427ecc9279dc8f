"""Format findings and tables for a terminal.

Text from files is escaped, so that it cannot send commands to the terminal or to a CI runner.
"""

import re
import unicodedata
from collections.abc import Callable

from rolegen.core.findings import Finding, Place
from rolegen.core.regex import regex

Paint = Callable[[str, str], str]
"""A function that takes text and the name of a style, and returns the text to print: `plain` or `coloured`."""

# Control characters, Unicode line separators, text direction controls and surrogates.
_UNSAFE = regex("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# The ANSI code for each style.
_MAX_RELATED = 12
_MAX_RELATED_SNIPPETS = 3
_STYLES = {
    **dict.fromkeys(("error", "fail"), "1;31"),
    **dict.fromkeys(("warning", "unknown"), "1;33"),
    "note": "1;36",
    "ok": "1;32",
    "dim": "2",
    "bold": "1",
}
# At most this many characters of a source line are shown.
_SNIPPET_WIDTH = 140
# If a longer line is underlined after this column, the part that is shown starts shortly before the underline.
_SCROLL_AFTER_COLUMN = _SNIPPET_WIDTH // 2
_CHARS_BEFORE_MARK = _SNIPPET_WIDTH // 3


def visible(text: str) -> str:
    """Return `text` on one line and safe to print.

    Control characters are escaped, and a tab becomes a space. A space is put into `##[`, which starts a CI command.
    """
    return _UNSAFE.sub(_escape, text).replace("##[", "## [")


def _escape(found: re.Match[str]) -> str:
    char = found[0]
    return " " if char == "\t" else ascii(char).strip("'")


def plain(text: str, style: str) -> str:
    """Return `text` unchanged. This is the `Paint` for output without colour."""
    return text


def coloured(text: str, style: str) -> str:
    """Return `text` with the ANSI codes for a style around it."""
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def display_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies. A Chinese character, for example, occupies two."""
    if text.isascii():
        return len(text)
    return sum(map(_char_width, text))


def _char_width(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1


def location(place: Place) -> str:
    """Return `path:line:column`."""
    name = visible(place.path)
    if name.lstrip().startswith("::"):  # A CI runner would treat the line as a command.
        name = "./" + name
    return f"{name}:{place.line}:{place.column}"


def _snippet(place: Place, style: str, paint: Paint) -> list[str]:
    """Return the numbered source line and, if a part of it is marked, a line of `^` under that part."""
    if not place.text.strip():
        return []
    marks = sorted(place.marks)
    focus = marks[0][0] if marks else place.column - 1
    start = 0
    if len(place.text) > _SNIPPET_WIDTH and focus > _SCROLL_AFTER_COLUMN:
        start = focus - _CHARS_BEFORE_MARK
    text = place.text[start : start + _SNIPPET_WIDTH]
    shown = "…" if start else ""
    underline = " " * len(shown)
    position = 0
    for mark_start, mark_end in marks:
        mark_start, mark_end = max(mark_start - start, position), min(mark_end - start, len(text))
        if mark_start < mark_end:
            before, marked = visible(text[position:mark_start]), visible(text[mark_start:mark_end])
            shown += before + paint(marked, style)
            underline += " " * display_width(before) + "^" * display_width(marked)
            position = mark_end
    shown += visible(text[position:]) + ("…" if len(place.text) > start + _SNIPPET_WIDTH else "")
    lines = [paint(f"{place.line:>5} |", "dim") + f" {shown}"]
    if underline.strip():
        lines.append(paint("      |", "dim") + " " + paint(underline, style))
    return lines


def describe(finding: Finding, paint: Paint = plain) -> str:
    """Return a finding as text: its location and message, its source line, the related places and the help."""
    severity = finding.severity or "error"
    label = paint(f"{severity}[{finding.rule}]" if finding.rule else severity, severity)
    where = paint(location(finding.place), "bold") + ": " if finding.place.path else ""
    lines = [f"{where}{label}: {visible(finding.message)}", *_snippet(finding.place, severity, paint)]
    for number, (place, message) in enumerate(finding.related[:_MAX_RELATED]):
        lines.append(f"  {paint(location(place), 'bold')}: {visible(message)}")
        lines += _snippet(place, "ok", paint) if number < _MAX_RELATED_SNIPPETS else []
    if len(finding.related) > _MAX_RELATED:
        lines.append(f"  and {len(finding.related) - _MAX_RELATED} more places, which `--format json` lists")
    if finding.help:
        lines.append(f"  {paint('help', 'bold')}: {visible(finding.help)}")
    return "\n".join(lines)


def table(rows: list[list[str]], paint: Paint = plain) -> str:
    """Return rows as aligned columns. The first row is the heading, and a cell such as `ok` or `fail` is coloured."""
    shown = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*shown, strict=True)]
    lines = []
    for number, row in enumerate(shown):
        padded = []
        for cell, width in zip(row, widths, strict=True):
            padded.append(_painted_cell(cell, paint, is_heading=number == 0) + " " * (width - display_width(cell)))
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def _painted_cell(cell: str, paint: Paint, is_heading: bool) -> str:
    if is_heading:
        return paint(cell, "bold")
    if cell in _STYLES:
        return paint(cell, cell)
    return cell
