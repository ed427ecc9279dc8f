"""The return contract: what a role's reply must hold so that its caller can act on it unread."""

from __future__ import annotations

import re

from .labels import labelled

MAX_LINES = 80
_NAMES = {
    "RESULT": ("result", "итог"),
    "VERDICT": ("verdict", "вердикт"),
    "COVERAGE": ("coverage", "покрытие"),
    "EVIDENCE": ("evidence", "доказательства"),
    "DECISIONS": ("decisions", "решения"),
    "FINDINGS": ("findings", "находки"),
    "NEXT STEP": ("next step", "next", "следующий шаг"),
}
_RESULTS = ("done", "questions", "blocked", "завершено", "есть вопросы", "заблокировано")
_PASSES, _FAILS = ("APPROVED", "ОДОБРЕНО"), ("REVISE", "ДОРАБОТАТЬ")
_FINDING = re.compile(r"\W*[^\W\d_]\w*\W+\S+:\d+\S*\s+[—–-]+\s+\S.*\s[—–-]+\s+\S")
_NOTHING = re.compile(r"\W*(?:none|no|n/a|no findings|нет|отсутствуют)?\W*$", re.IGNORECASE)


def sections(text: str) -> dict[str, list[str]]:
    """A reply by its labels, without the lines that only say "none"."""
    found = labelled(text, _NAMES)
    return {name: [line.strip() for line in lines if not _NOTHING.match(line)] for name, lines in found.items()}


def faults(text: str, contract: str | None = None) -> list[str]:
    """`contract` is `report` or `review`; without one, the reply's first label decides."""
    found = sections(text)
    is_review = contract == "review" if contract else "VERDICT" in found
    head = "VERDICT" if is_review else "RESULT"
    value = next(iter(found.get(head, ())), "").strip("*`. ")
    problems = []
    if not (value in (*_PASSES, *_FAILS) if is_review else value.lower() in _RESULTS):
        problems.append(f"`{head}:` must be {'APPROVED or REVISE' if is_review else 'done, questions or blocked'}")
    elif found[""]:
        problems.append(f"the reply must start with `{head}:`")
    findings = [line for line in found.get("FINDINGS", ()) if re.match(r"[-*•]|\d+[.)]|\W*[A-ZА-Я\d]{2,}\b", line)]
    if is_review and not findings:
        absent = [name for name in ("COVERAGE", "EVIDENCE") if not found.get(name)]
        problems += [f"an empty list of findings is valid only with `{name}:`" for name in absent]
        problems += ["REVISE needs at least one finding"] if value in _FAILS else []
    elif is_review and not found.get("COVERAGE"):
        problems.append("`COVERAGE:` must say what was looked at")
    elif value.lower() in ("done", "завершено") and not found.get("EVIDENCE"):
        problems.append("a result of done needs `EVIDENCE:`")
    elif value.lower() in ("questions", "есть вопросы") and not found.get("DECISIONS"):
        problems.append("the questions belong under `DECISIONS:`")
    entries = findings or found.get("FINDINGS", [])
    if not all(_FINDING.match(re.sub(r"^\d+[.)]", "", line)[:2000]) for line in entries):
        problems.append("each finding must read `SEVERITY file:line — what fails — how to check`")
    if len(text.splitlines()) > MAX_LINES:
        problems.append(f"the reply is over {MAX_LINES} lines: leave logs in a temporary file, and give its path")
    return problems
