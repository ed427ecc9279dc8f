"""Layers 2 and 3: read a model's review, and keep only the findings whose quote is in the file that they name."""

import re
from typing import Any, NamedTuple

from rolegen.agents.process import Finished
from rolegen.agents.verify.findings import CATEGORIES, SEVERITIES, StepResult, VerifyFinding
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.lint.claims.evidence import EvidenceError, quoted_place
from rolegen.lint.claims.replies import parse_reply

# Limits on a model's answer, so that a very long one does not make the command slow or the report huge.
_MAX_FINDINGS = 200
_MAX_MESSAGE_LENGTH = 1000
_MAX_QUOTE_LENGTH = 500

# Other words that a model may use for a severity or a category.
_SYNONYMS = {
    **dict.fromkeys(("critical", "высокая", "высокий"), "high"),
    **dict.fromkeys(("средняя", "средний"), "medium"),
    **dict.fromkeys(("низкая", "низкий"), "low"),
    **dict.fromkeys(("security", "безопасность"), "safety"),
    "полнота": "completeness",
    "согласованность": "consistency",
}


class Review(NamedTuple):
    """A review to ask for."""

    layer: int
    name: str
    """`peer` in layer 2, and the role's name in layer 3."""
    model: str | None
    brief: str
    """The part of the prompt that tells the reviewer what to look for."""


def _one_of(allowed: tuple[str, ...], value: object, default: str) -> str:
    """Return the allowed word that `value` means, or `default`."""
    word = str(value).lower()
    word = _SYNONYMS.get(word, word)
    return word if word in allowed else default


def _parse_finding(workspace: Workspace, review: Review, entry: dict[str, Any], path: str) -> VerifyFinding | None:
    """Return one finding of an answer, or None if its quote is not in the file that it names, or else in `path`."""
    evidence = entry.get("evidence")
    quote = str((evidence.get("quote") if isinstance(evidence, dict) else evidence) or "")
    path = re.sub(r":\d+$", "", str(entry.get("file") or path))  # A model may add the line, as in "plan.md:12".
    try:
        place = quoted_place(workspace, path, quote, entry.get("line"))
    except EvidenceError:
        return None
    criteria = set(re.findall(r"AC-\d+(?:\.\d+)*", str(entry.get("criteria")).upper()))
    return VerifyFinding(
        layer=review.layer,
        source=review.name,
        file=place.path,
        line=place.line,
        criteria=tuple(sorted(criteria)),
        # An unknown severity becomes medium, which prevents a PASS, so that a person looks at the finding.
        severity=_one_of(SEVERITIES, entry.get("severity"), "medium"),
        category=_one_of(CATEGORIES, entry.get("category"), "correctness"),
        message=str(entry.get("message", ""))[:_MAX_MESSAGE_LENGTH],
        evidence=quote.strip()[:_MAX_QUOTE_LENGTH],
    )


def read_review(workspace: Workspace, review: Review, artifacts: list[Source], finished: Finished) -> StepResult:
    """Return a reviewer's findings. A failed step has the cause as its detail.

    In layer 3, an answer with no findings is accepted if it says what was checked.
    """
    entries, summaries = parse_reply(finished.out)
    failed = StepResult(review.layer, review.name, "failed")
    if finished.code != 0:
        return failed._replace(detail=finished.failure_reason)
    is_whole = any("findings" in summary for summary in summaries) or (entries and all(entries))
    if not is_whole:
        return failed._replace(detail="its answer could not be read" if finished.out.strip() else "it gave no answer")
    if not entries and review.layer == 2:
        return failed._replace(detail="its answer has no findings, but it was asked for at least two")
    if not entries and not any(summary.get("coverage") for summary in summaries):
        return failed._replace(detail="its answer has no findings, and does not say what it checked")
    parsed = [_parse_finding(workspace, review, entry, artifacts[0].path) for entry in entries[:_MAX_FINDINGS]]
    findings, dropped = tuple(filter(None, parsed)), parsed.count(None)
    if entries and not findings:
        return failed._replace(detail="none of its findings quotes the file that it names", dropped=dropped)
    return StepResult(review.layer, review.name, "ran", "", findings, dropped)
