"""Read verdicts and task statuses, in English and Russian."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

ACCEPTED = ("accepted", "done", "принято", "принята", "готово")
_KEYS = ("verdict", "вердикт")
_VALUES = {"ПРИНЯТО": "PASS", "ОТКЛОНЕНО": "FAIL", "ОДОБРЕНО": "APPROVED", "ДОРАБОТАТЬ": "REVISE"}
_CHECKED = ("checked", "проверял", "проверено", "coverage", "покрытие")
_MISMATCHES = ("mismatches", "не сошлось", "findings", "находки")
LABEL = re.compile(r"[*#\s]*([^\W\d_]+(?: [^\W\d_]+)?)[*\s]*:[*\s]*(.*)")
_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+(.*)")
_STATUS = re.compile(r"""[\s>*_-]*(?:status|статус)[*_\s]*:[*_\s"'`«]*([^\W\d_]*)""", re.IGNORECASE)
_STATUS_LINES = 20


class Verdict(NamedTuple):
    """`value` is None unless the first line is exactly one of the role's values."""

    value: str | None
    passed: bool
    checked: list[str]
    mismatches: list[str]


def first_lines(form: dict[str, Any]) -> str:
    return " or ".join(f"`{form['key']}: {value}`" for value in (*form["pass"], *form["fail"]))


def parse(text: str, form: dict[str, Any]) -> Verdict:
    lines = text.lstrip("\ufeff").splitlines() or [""]
    key, _, value = (part.strip() for part in lines[0].partition(":"))
    known = (*form["pass"], *form["fail"])
    value = value if value in known else _VALUES.get(value, "")
    is_key = key.lower() == form["key"].lower() or {key.lower(), form["key"].lower()} <= set(_KEYS)
    is_valid = is_key and value in known
    checked = [part.strip() for entry in _section(lines, _CHECKED) for part in re.split("[,;]", entry) if part.strip()]
    return Verdict(
        value if is_valid else None, is_valid and value in form["pass"], checked, _section(lines, _MISMATCHES)
    )


def _section(lines: list[str], names: tuple[str, ...]) -> list[str]:
    """What follows a label on its own line, and the list under it."""
    entries: list[str] = []
    is_inside = False
    for line in lines[1:]:
        item, label = _ITEM.match(line), LABEL.match(line)
        if label and not item:
            is_inside = label[1].lower() in names
            entries += [label[2].strip()] if is_inside and label[2].strip() else []
        elif is_inside and line.strip():
            is_inside = bool(item) or line[0].isspace() or not entries or entries[-1].endswith(",")
            entries += [(item[1] if item else line).strip()] if is_inside else []
    return entries


def status_line(lines: list[str]) -> tuple[int, str] | None:
    """The index and the first word of a task's status: in its header, or in its first lines."""
    has_header = bool(lines) and lines[0].strip() == "---"
    closing = next((i for i, line in enumerate(lines) if i and line.strip() == "---"), 0) if has_header else 0
    for index, line in enumerate(lines[: closing + _STATUS_LINES]):
        found = _STATUS.match(line.lstrip("\ufeff"))
        if found:
            return index, found[1].lower()
    return None
