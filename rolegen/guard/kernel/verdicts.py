"""Parse verdicts, in English and Russian.

A `form` is a role's verdict format: the `key` of the first line, its `pass` and `fail` values, and the glob of its
`file`, if the verdict is not given in the reply.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import globs

# A label of one or two words, and the rest of its line: `checked: a.py` or `**Next step:** none`.
LABEL = re.compile(r"[*#\s]*([^\W\d_]+(?: [^\W\d_]+)?)[*\s]*:(?:\*+(?!\S*[/.]))?\s*(.*)")
# The marker of a list item: `- `, `* ` or `1. `.
ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")
_EQUIVALENT_KEYS = ("verdict", "вердикт")
_RUSSIAN_VALUES = {"ПРИНЯТО": "PASS", "ОТКЛОНЕНО": "FAIL", "ОДОБРЕНО": "APPROVED", "ДОРАБОТАТЬ": "REVISE"}
_CHECKED = ("checked", "проверял", "проверено")
_COVERAGE = ("coverage", "покрытие")
_SECTIONS = {
    "mismatches": ("mismatches", "mismatch", "mismatches found", "не сошлось", "расхождения"),
    "findings": ("findings", "находки"),
    "not run": ("not run", "не запускал"),
    "other": (*_CHECKED, *_COVERAGE, "note", "notes", "summary", "evidence", "примечание", "доказательства"),
}
# A heading or a label with a count, such as `## Mismatches` or `Mismatches (2):`.
_HEADING = re.compile(r"(?m)^[#* ]*([^\W\d_]+(?: [^\W\d_]+)?)(?: \(\d+\):?)?\** *$")
_NOTHING = re.compile(
    r"[\W_]*(?:(?:none|no|nothing|nil|n/a|0|нет|отсутствуют|не найдено|расхождений нет)"
    r"(?: (?:findings|mismatches|issues|problems|found|to report|расхождений))*)?[\W_]*",
    re.IGNORECASE,
)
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
    """The faults that the verifier found. A verdict that has any cannot pass."""
    findings: list[str]
    """Remarks with a severity, which a review that approves may have too."""
    has_checks_not_run: bool


def split_by_label(
    text: str, names: Mapping[str, tuple[str, ...]], pattern: re.Pattern[str] = LABEL
) -> dict[str, list[str]]:
    """Return the non-empty lines under each label. The lines before the first label have the key "".

    `names` maps each key of the result to the lower-case spellings of its label.
    """
    name_of = {spelling: name for name, spellings in names.items() for spelling in spellings}
    sections: dict[str, list[str]] = {"": []}
    current = sections[""]
    for line in text.lstrip("\ufeff").splitlines():
        label = pattern.match(line)
        if label and label[1].lower() in name_of:
            current = sections.setdefault(name_of[label[1].lower()], [])
            line = label[2]
        if line.strip() and not line.startswith("```"):
            current.append(line)
    return sections


def says_nothing(line: str) -> bool:
    """Return whether a line is only `none`, `-`, `No mismatches found.` or the like."""
    return len(line) < 100 and _NOTHING.fullmatch(line) is not None


def _points(lines: list[str]) -> list[str]:
    """Return the points of a section: its first line, and the list that follows. Other text is a remark."""
    points = []
    for index, line in enumerate(lines):
        item = ITEM.match(line)
        if line.startswith("#") or (index and not item and not line[0].isspace()):
            break
        if item or not index:
            points.append(line[item.end() if item else 0 :].strip())
    return [point for point in points if not says_nothing(point)]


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

    sections = split_by_label(_HEADING.sub(_as_label, "\n".join(lines[1:])), _SECTIONS)
    mismatches, findings, not_run = (_points(sections.get(name, [])) for name in ("mismatches", "findings", "not run"))
    checked = _list_under(lines[1:], _CHECKED) or _list_under(lines[1:], _COVERAGE)
    return Verdict(value, passed, failing_value, checked, mismatches, findings, bool(not_run))


def _as_label(heading: re.Match[str]) -> str:
    return f"{heading[1]}:" if any(heading[1].lower() in names for names in _SECTIONS.values()) else heading[0]


def may_fail(data: bytes, form: dict[str, Any]) -> bool:
    """Return False if the first line is exactly a pass. This is much faster than `parse`."""
    return data.partition(b"\n")[0].strip() != f"{form['key']}: {form['pass'][0]}".encode()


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
