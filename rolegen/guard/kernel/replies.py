"""Check a role's reply against its return contract: the labelled sections that its caller relies on."""

from __future__ import annotations

import re

from .verdicts import says_nothing, split_by_label

MAX_LINES = 80
_LABELS = {
    "RESULT": ("result", "итог"),
    "VERDICT": ("verdict", "вердикт"),
    "COVERAGE": ("coverage", "покрытие"),
    "EVIDENCE": ("evidence", "доказательства"),
    "DECISIONS": ("decisions", "решения"),
    "FINDINGS": ("findings", "находки"),
    "NEXT STEP": ("next step", "next", "следующий шаг"),
}
_DONE = ("done", "завершено")
_QUESTIONS = ("questions", "есть вопросы")
_BLOCKED = ("blocked", "заблокировано")
_APPROVED = ("APPROVED", "ОДОБРЕНО")
_REVISE = ("REVISE", "ДОРАБОТАТЬ")
# `HIGH src/a.py:3 - what fails - how to check`.
_FINDING = re.compile(r"\W*[^\W\d_]\w*\W+\S+:\d+\S*\s+[—–-]+\s+\S.*\s[—–-]+\s+\S")
# The start of a new finding: a list marker, or a severity in capitals such as `HIGH` or `P1`.
_FINDING_START = re.compile(r"[-*•]|\d+[.)]|\W*[A-ZА-Я\d]{2,}\b")
_MAX_FINDING_LENGTH = 2000


def faults(text: str, contract: str | None = None) -> list[str]:
    """Return a message for each way in which the reply breaks the contract.

    `contract` is `report` or `review`. If it is None, a reply that has `VERDICT:` is checked as a review.
    """
    sections = _sections(text)
    is_review = (contract == "review") if contract else ("VERDICT" in sections)
    first_label = "VERDICT" if is_review else "RESULT"
    value_lines = sections.get(first_label)
    value = value_lines[0].strip("*`. ") if value_lines else ""
    if is_review:
        is_valid, choices = value in (*_APPROVED, *_REVISE), "APPROVED or REVISE"
    else:
        is_valid, choices = value.lower() in (*_DONE, *_QUESTIONS, *_BLOCKED), "done, questions or blocked"
    problems = []
    if not is_valid:
        problems.append(f"`{first_label}:` must be {choices}")
    elif sections[""]:
        problems.append(f"the reply must start with `{first_label}:`")

    findings = [line for line in sections.get("FINDINGS", ()) if _FINDING_START.match(line)]
    problems += _missing_sections(sections, value, is_review, bool(findings))
    if not all(_is_valid_finding(line) for line in findings or sections.get("FINDINGS", [])):
        problems.append("each finding must read `SEVERITY file:line — what fails — how to check`")
    if len(text.splitlines()) > MAX_LINES:
        problems.append(f"the reply is over {MAX_LINES} lines: put logs in a temporary file, and give its path")
    return problems


def _sections(text: str) -> dict[str, list[str]]:
    """Return the lines under each label, without those that only say "none"."""
    sections = split_by_label(text, _LABELS)
    return {name: [line.strip() for line in lines if not says_nothing(line)] for name, lines in sections.items()}


def _missing_sections(sections: dict[str, list[str]], value: str, is_review: bool, has_findings: bool) -> list[str]:
    """Return a message for each section that this verdict or result requires and the reply lacks."""
    if is_review and not has_findings:
        missing = [name for name in ("COVERAGE", "EVIDENCE") if not sections.get(name)]
        problems = [f"an empty list of findings is valid only with `{name}:`" for name in missing]
        if value in _REVISE:
            problems.append("REVISE needs at least one finding")
        return problems
    if is_review and not sections.get("COVERAGE"):
        return ["`COVERAGE:` must say what was checked"]
    if value.lower() in _DONE and not sections.get("EVIDENCE"):
        return ["a result of done needs `EVIDENCE:`"]
    if value.lower() in _QUESTIONS and not sections.get("DECISIONS"):
        return ["the questions must be listed under `DECISIONS:`"]
    return []


def _is_valid_finding(line: str) -> bool:
    without_number = re.sub(r"^\d+[.)]", "", line)
    return _FINDING.match(without_number[:_MAX_FINDING_LENGTH]) is not None
