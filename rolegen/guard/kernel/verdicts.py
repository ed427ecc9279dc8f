"""Parse verdicts, in English and Russian.

A `form` is a role's verdict format: the `key` of the first line, its `pass` and `fail` values, and the glob of its
`file`, if the verdict is not given in the reply.
"""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from . import globs
from .labels import ITEM, LABEL, split_by_label

_EQUIVALENT_KEYS = ("verdict", "вердикт")
_RUSSIAN_VALUES = {"ПРИНЯТО": "PASS", "ОТКЛОНЕНО": "FAIL", "ОДОБРЕНО": "APPROVED", "ДОРАБОТАТЬ": "REVISE"}
_CHECKED = ("checked", "проверял", "проверено")
_COVERAGE = ("coverage", "покрытие")
_MISMATCHES = {"mismatches": ("mismatches", "не сошлось", "findings", "находки")}
# A line with nothing but paths, such as "src/a.py, `my file.py`".
_ONLY_PATHS = re.compile(r"(?=.*(?:/|\w\.\w|,$))(?:`[^`]+`|[^\s,;`])+(?:[,;] *(?:`[^`]+`|[^\s,;`])+)*[,;]?")


class Verdict(NamedTuple):
    """A parsed verdict."""

    value: str | None
    """Such as `PASS`. None unless the first line has exactly the key and one of the values of the form."""
    passed: bool
    failing_value: str | None
    """The failing value that the text gives, even if it is not on the first line or not in the exact form."""
    checked: list[str]
    """The lines of the list under `checked:`, without list markers."""
    mismatches: list[str]
    """The problems that the verifier found."""


def describe_first_line(form: dict[str, Any]) -> str:
    """Return the valid first lines for a message, such as "`verdict: PASS` or `verdict: FAIL`"."""
    return " or ".join(f"`{form['key']}: {value}`" for value in (*form["pass"], *form["fail"]))


def parse(text: str, form: dict[str, Any]) -> Verdict:
    lines = text.lstrip("\ufeff").splitlines() or [""]
    keys = _EQUIVALENT_KEYS if form["key"].lower() in _EQUIVALENT_KEYS else (form["key"].lower(),)
    key, _, written = (part.strip() for part in lines[0].partition(":"))
    valid_values = (*form["pass"], *form["fail"])
    value = written if written in valid_values else _RUSSIAN_VALUES.get(written)
    if key.lower() not in keys or value not in valid_values:
        value = None
    passed = value in form["pass"]
    failing_value = None if passed else value or _failing_value(lines, keys, form["fail"])

    sections = split_by_label("\n".join(lines[1:]), _MISMATCHES, end_at_any_label=True)
    mismatches = [ITEM.sub("", line, 1).strip() for line in sections.get("mismatches", [])]
    checked = _list_under(lines[1:], _CHECKED) or _list_under(lines[1:], _COVERAGE)
    return Verdict(value, passed, failing_value, checked, mismatches)


def _failing_value(lines: list[str], keys: tuple[str, ...], failing: list[str]) -> str | None:
    """Return the failing value in a line such as `**Verdict:** fail, see below`, or in a line that has nothing else."""
    for value in failing:
        spellings = [value, *(russian for russian, english in _RUSSIAN_VALUES.items() if english == value)]
        any_key, any_value = ("|".join(map(re.escape, words)) for words in (keys, spellings))
        pattern = re.compile(rf"\W*(?:(?:{any_key})\W+(?:{any_value})|(?:{any_value})(?:ed)?\W*$)", re.IGNORECASE)
        if any(pattern.match(line[:200]) for line in lines):
            return value
    return None


def _list_under(lines: list[str], labels: tuple[str, ...]) -> list[str]:
    """Return the text after each of these labels, and the list under it. A remark on its own line is left out."""
    found: list[str] = []
    is_in_list = is_in_fence = is_after_remark = False
    for line in filter(str.strip, lines):
        text, item = line.strip(), ITEM.match(line)
        label = None if item else LABEL.match(line)
        if text.startswith("```"):
            is_in_fence = not is_in_fence
        elif label and label[1].lower() in labels and (not is_in_fence or not found):
            is_in_list, is_after_remark = True, False
            found += [label[2].strip()] if label[2].strip() else []
        elif not is_in_list:
            continue
        elif item:
            found.append(line[item.end() :].strip())
            is_after_remark = False
        elif not is_after_remark and (_ONLY_PATHS.fullmatch(text[:2000]) or (found and found[-1].endswith(","))):
            found.append(text)
        elif line[0].isspace() and not text.endswith(":"):
            is_after_remark = True  # a remark on the item above
        else:
            is_in_list = False
    return found


def path_for(glob: str, task: str) -> str:
    """Return the path of a task's verdict: `docs/review-*.md` and `docs/task-a.md` give `docs/review-task-a.md`."""
    return globs.fill(glob, os.path.splitext(os.path.basename(task))[0])
