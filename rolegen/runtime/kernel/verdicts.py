"""Read verdicts and task statuses, in English and Russian."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .labels import ITEM, labelled

ACCEPTED = ("accepted", "done", "принято", "принята", "готово")
_KEYS = ("verdict", "вердикт")
_VALUES = {"ПРИНЯТО": "PASS", "ОТКЛОНЕНО": "FAIL", "ОДОБРЕНО": "APPROVED", "ДОРАБОТАТЬ": "REVISE"}
_SECTIONS = {
    "checked": ("checked", "проверял", "проверено", "coverage", "покрытие"),
    "mismatches": ("mismatches", "не сошлось", "findings", "находки"),
}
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
    sections = labelled("\n".join(lines[1:]), _SECTIONS, others_end=True)
    parts = (part.strip() for entry in _entries(sections.get("checked", [])) for part in re.split("[,;]", entry))
    checked, mismatches = list(filter(None, parts)), _entries(sections.get("mismatches", []))
    return Verdict(value if is_valid else None, is_valid and value in form["pass"], checked, mismatches)


def _entries(lines: list[str]) -> list[str]:
    """What follows a label, and the list under it. A new paragraph is no part of it."""
    entries: list[str] = []
    for line in lines:
        item = ITEM.match(line)
        if entries and not item and not line[0].isspace() and not entries[-1].endswith(","):
            break
        entries.append(line[item.end() if item else 0 :].strip())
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
