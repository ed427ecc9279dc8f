"""Read verdicts, in English and Russian."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from . import globs
from .labels import ITEM, labelled

_KEYS = ("verdict", "вердикт")
_VALUES = {"ПРИНЯТО": "PASS", "ОТКЛОНЕНО": "FAIL", "ОДОБРЕНО": "APPROVED", "ДОРАБОТАТЬ": "REVISE"}
_SECTIONS = {
    "checked": ("checked", "проверял", "проверено", "coverage", "покрытие"),
    "mismatches": ("mismatches", "не сошлось", "findings", "находки"),
}
# A comma or a semicolon inside brackets or a code span does not end an entry.
_ENTRY = re.compile(r"(?:`[^`]*`|\{[^{}]*\}|\([^()]*\)|[^,;])+")
_BARE_PATH = re.compile(r"\S*(?:/|\w\.[A-Za-z])\S*(?:$|[,;:]| [(—–-])|\S+,")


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
    parts = (part.strip() for entry in _entries(sections.get("checked", [])) for part in _ENTRY.findall(entry))
    checked, mismatches = list(filter(None, parts)), _entries(sections.get("mismatches", []))
    return Verdict(value if is_valid else None, is_valid and value in form["pass"], checked, mismatches)


def _entries(lines: list[str]) -> list[str]:
    """What follows a label, and the list under it. A new paragraph is no part of it."""
    entries: list[str] = []
    for line in lines:
        item = ITEM.match(line)
        goes_on = not entries or item or line[0].isspace() or entries[-1].endswith(",") or _BARE_PATH.match(line)
        if not goes_on:
            break
        entries.append(line[item.end() if item else 0 :].strip())
    return entries


def path_for(glob: str, task: str) -> str:
    """Where the verdict on a task belongs: the task's name stands for the `*`."""
    return globs.fill(glob, os.path.splitext(os.path.basename(task))[0])
