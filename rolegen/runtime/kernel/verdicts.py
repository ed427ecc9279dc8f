"""Parse verdicts, in English and Russian.

A `form` is a role's verdict format: the `key` of the first line, its `pass` and `fail` values, and the glob of its
`file`, if the verdict is not given in the reply.
"""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from . import globs
from .labels import ITEM, split_by_label

_EQUIVALENT_KEYS = ("verdict", "вердикт")
_RUSSIAN_VALUES = {"ПРИНЯТО": "PASS", "ОТКЛОНЕНО": "FAIL", "ОДОБРЕНО": "APPROVED", "ДОРАБОТАТЬ": "REVISE"}
_SECTIONS = {
    "checked": ("checked", "проверял", "проверено", "coverage", "покрытие"),
    "mismatches": ("mismatches", "не сошлось", "findings", "находки"),
}
# One entry of a list such as `a.py, src/{b,c}.py; d.py`. A separator inside brackets or a code span does not end it.
_ENTRY = re.compile(r"(?:`[^`]*`|\{[^{}]*\}|\([^()]*\)|[^,;])+")
# A line that starts with a path and has no list marker: `src/a.py`, `a.py (imports)` or `Makefile,`.
_BARE_PATH = re.compile(r"\S*(?:/|\w\.[A-Za-z])\S*(?:$|[,;:]| [(—–-])|\S+,")


class Verdict(NamedTuple):
    """A parsed verdict."""

    value: str | None
    """Such as `PASS`. None unless the first line has exactly the key and one of the values of the form."""
    passed: bool
    checked: list[str]
    """The entries under `checked:`, as written."""
    mismatches: list[str]
    """The entries under `mismatches:`, which are the problems that the verifier found."""


def describe_first_line(form: dict[str, Any]) -> str:
    """Return the valid first lines for a message, such as "`verdict: PASS` or `verdict: FAIL`"."""
    return " or ".join(f"`{form['key']}: {value}`" for value in (*form["pass"], *form["fail"]))


def parse(text: str, form: dict[str, Any]) -> Verdict:
    lines = text.lstrip("\ufeff").splitlines() or [""]
    key, _, value = (part.strip() for part in lines[0].partition(":"))
    valid_values = (*form["pass"], *form["fail"])
    if value not in valid_values:
        value = _RUSSIAN_VALUES.get(value, "")
    key, expected_key = key.lower(), form["key"].lower()
    is_valid_key = key == expected_key or (key in _EQUIVALENT_KEYS and expected_key in _EQUIVALENT_KEYS)
    is_valid = is_valid_key and value in valid_values
    sections = split_by_label("\n".join(lines[1:]), _SECTIONS, end_at_any_label=True)
    checked = []
    for entry in _entries(sections.get("checked", [])):
        checked += [part.strip() for part in _ENTRY.findall(entry) if part.strip()]
    mismatches = _entries(sections.get("mismatches", []))
    return Verdict(value if is_valid else None, is_valid and value in form["pass"], checked, mismatches)


def _entries(lines: list[str]) -> list[str]:
    """Return the text after a label and the list under it, without list markers. Stop at the first line of prose."""
    entries: list[str] = []
    for line in lines:
        item = ITEM.match(line)
        is_in_list = not entries or item or line[0].isspace() or entries[-1].endswith(",") or _BARE_PATH.match(line)
        if not is_in_list:
            break
        entries.append(line[item.end() if item else 0 :].strip())
    return entries


def path_for(glob: str, task: str) -> str:
    """Return the path of a task's verdict: `docs/review-*.md` and `docs/task-a.md` give `docs/review-task-a.md`."""
    return globs.fill(glob, os.path.splitext(os.path.basename(task))[0])
