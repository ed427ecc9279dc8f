"""Findings as text for a person. Whatever came from a file is shown, never obeyed."""

import re
import unicodedata
from collections.abc import Callable

from rolegen.core.findings import Finding, Place

Paint = Callable[[str, str], str]

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {
    **dict.fromkeys(("error", "fail"), "1;31"),
    **dict.fromkeys(("warning", "unknown"), "1;33"),
    "note": "1;36",
    "ok": "1;32",
    "dim": "2",
    "bold": "1",
}
# A snippet shows this much of a line. A mark past the middle is scrolled to, with some text before it.
_WIDTH = 140
_SCROLL_PAST = _WIDTH // 2
_LEAD_IN = _WIDTH // 3


def visible(text: str) -> str:
    """`text` on one line, with control characters spelled out and no command for a CI runner."""
    spelled = _UNSAFE.sub(lambda char: " " if char[0] == "\t" else ascii(char[0])[1:-1], text)
    return spelled.replace("##[", "## [")


def plain(text: str, style: str) -> str:
    return text


def coloured(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def cells(text: str) -> int:
    """How many terminal columns `text` takes."""
    if text.isascii():
        return len(text)
    return sum(map(_cells_of_char, text))


def _cells_of_char(char: str) -> int:
    if unicodedata.combining(char):
        return 0
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1


def location(place: Place) -> str:
    name = visible(place.path)
    if name.lstrip().startswith("::"):  # a CI runner would take the line for a command
        name = "./" + name
    return f"{name}:{place.line}:{place.column}"


def _snippet(place: Place, style: str, paint: Paint) -> list[str]:
    if not place.text.strip():
        return []
    marks = sorted(place.marks)
    focus = marks[0][0] if marks else place.column - 1
    start = 0
    if len(place.text) > _WIDTH and focus > _SCROLL_PAST:
        start = focus - _LEAD_IN
    text = place.text[start : start + _WIDTH]
    shown = "…" if start else ""
    under = " " * len(shown)
    position = 0
    for low, high in marks:
        low, high = max(low - start, position), min(high - start, len(text))
        if low < high:
            before, marked = visible(text[position:low]), visible(text[low:high])
            shown += before + paint(marked, style)
            under += " " * cells(before) + "^" * cells(marked)
            position = high
    shown += visible(text[position:]) + ("…" if len(place.text) > start + _WIDTH else "")
    lines = [paint(f"{place.line:>5} |", "dim") + f" {shown}"]
    if under.strip():
        lines.append(paint("      |", "dim") + " " + paint(under, style))
    return lines


def describe(finding: Finding, paint: Paint = plain) -> str:
    severity = finding.severity or "error"
    label = paint(f"{severity}[{finding.rule}]" if finding.rule else severity, severity)
    where = paint(location(finding.place), "bold") + ": " if finding.place.path else ""
    lines = [f"{where}{label}: {visible(finding.message)}", *_snippet(finding.place, severity, paint)]
    for place, message in finding.related:
        lines += [f"  {paint(location(place), 'bold')}: {visible(message)}", *_snippet(place, "ok", paint)]
    if finding.help:
        lines.append(f"  {paint('help', 'bold')}: {visible(finding.help)}")
    return "\n".join(lines)


def table(rows: list[list[str]], paint: Paint = plain) -> str:
    """Aligned columns under a heading row. A cell that names a style is painted in it."""
    shown = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(cells, column)) for column in zip(*shown, strict=True)]
    lines = []
    for number, row in enumerate(shown):
        padded = []
        for cell, width in zip(row, widths, strict=True):
            padded.append(_painted_cell(cell, paint, is_heading=number == 0) + " " * (width - cells(cell)))
        lines.append("  ".join(padded).rstrip())
    return "\n".join(lines)


def _painted_cell(cell: str, paint: Paint, is_heading: bool) -> str:
    if is_heading:
        return paint(cell, "bold")
    if cell in _STYLES:
        return paint(cell, cell)
    return cell
