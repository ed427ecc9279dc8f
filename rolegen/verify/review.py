"""Layers 2 and 3: ask a model for a review, and keep only the findings whose quote is in the file that they name."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from rolegen.core.files import relative
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.live import process
from rolegen.render.templates import fill
from rolegen.verify.findings import CATEGORIES, SEVERITIES, StepResult, VerifyFinding
from rolegen.verify.providers import Provider

_MIN_QUOTE_LENGTH = 4

# Limits on a model's answer, so that a very long one does not make the command slow or the report huge.
_MAX_ANSWER_LENGTH = 1_000_000
_MAX_JSON_CANDIDATES = 2000
_MAX_FINDINGS = 200
_MAX_QUOTE_MATCHES = 50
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
    provider: Provider
    instructions: str
    """The part of the prompt that tells the reviewer what to look for."""


def _parse_answer(text: str) -> dict[str, Any] | None:
    """Return the last JSON object in `text` that has a `findings` list. Prose or a code fence may surround it."""
    text = text[-_MAX_ANSWER_LENGTH:]
    object_starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
    decoder = json.JSONDecoder()
    for start in reversed(object_starts[-_MAX_JSON_CANDIDATES:]):
        try:
            value, _ = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if isinstance(value.get("findings"), list):
            return dict(value)
    return None


def _line_of_quote(source: Source, quote: str, claimed_line: object) -> int | None:
    """Return the line at which the quote starts, ignoring differences in whitespace, or None if it is not there.

    If it occurs several times, the line that the model claimed is preferred, and otherwise the first.
    """
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    matches = islice(pattern.finditer(source.text), _MAX_QUOTE_MATCHES)
    lines = [source.place_at(match.start()).line for match in matches]
    if not lines:
        return None
    return next((line for line in lines if line == claimed_line), lines[0])


def _read_cited_file(workspace: Workspace, path: str, artifacts: list[Source]) -> Source | None:
    """Return the file that a finding names. A file outside the project is not read, unless it is an artifact."""
    for artifact in artifacts:
        if artifact.path == path:
            return artifact
    return None if path.startswith("../") else workspace.try_read(path)


def _one_of(allowed: tuple[str, ...], value: object, default: str) -> str:
    """Return the allowed word that `value` means, or `default`."""
    word = str(value).lower()
    word = _SYNONYMS.get(word, word)
    return word if word in allowed else default


def _parse_finding(
    workspace: Workspace, review: Review, entry: dict[str, Any], artifacts: list[Source]
) -> VerifyFinding | None:
    """Return the finding for one entry of a model's answer, or None if its quote is not in the file that it names."""
    evidence = entry.get("evidence")
    quote = evidence.get("quote") if isinstance(evidence, dict) else evidence
    cited = str(entry.get("file") or artifacts[0].path)
    cited = re.sub(r":\d+$", "", cited).replace("\0", "")  # A model may add the line, as in "plan.md:12".
    path = relative(workspace.resolve(cited), workspace.root)
    source = _read_cited_file(workspace, path, artifacts)
    if source is None or not isinstance(quote, str) or len(quote.strip()) < _MIN_QUOTE_LENGTH:
        return None
    line = _line_of_quote(source, quote, entry.get("line"))
    if line is None:
        return None
    criteria = set(re.findall(r"AC-\d+(?:\.\d+)*", str(entry.get("criteria")).upper()))
    return VerifyFinding(
        layer=review.layer,
        source=review.name,
        file=path,
        line=line,
        criteria=tuple(sorted(criteria)),
        # An unknown severity becomes medium, which prevents a PASS, so that a person looks at the finding.
        severity=_one_of(SEVERITIES, entry.get("severity"), "medium"),
        category=_one_of(CATEGORIES, entry.get("category"), "correctness"),
        message=str(entry.get("message", ""))[:_MAX_MESSAGE_LENGTH],
        evidence=quote.strip()[:_MAX_QUOTE_LENGTH],
    )


def run_review(workspace: Workspace, review: Review, artifacts: list[Source], lang: str, timeout: float) -> StepResult:
    """Run the reviewer, and return its findings.

    The step fails if the answer cannot be read or has no finding with valid evidence. In layer 3, an answer with no
    findings is accepted if it says what was checked.
    """
    prompt = fill(f"{lang}/review.md.j2", brief=review.instructions.strip(), artifacts=artifacts, layer=review.layer)
    finished = process.run(review.provider.command, workspace.root, None, timeout, prompt)
    reviewer = f"{review.provider.name}, {review.provider.reason}"

    def failed(why: str) -> StepResult:
        return StepResult(review.layer, review.name, "failed", f"{reviewer}: {why}")

    if finished.code != 0:
        return failed(finished.failure_reason)
    answer = _parse_answer(finished.out)
    if answer is None or not all(isinstance(entry, dict) for entry in answer["findings"]):
        return failed("its answer could not be read" if finished.out.strip() else "it gave no answer")
    entries = answer["findings"]
    if not entries and review.layer == 2:
        return failed("its answer has no findings, but it was asked for at least two")
    if not entries and not answer.get("coverage"):
        return failed("its answer has no findings, and does not say what it checked")
    parsed = (_parse_finding(workspace, review, entry, artifacts) for entry in entries[:_MAX_FINDINGS])
    findings = tuple(finding for finding in parsed if finding)
    dropped = len(entries[:_MAX_FINDINGS]) - len(findings)
    if entries and not findings:
        return failed("none of its findings quotes the file that it names")._replace(dropped=dropped)
    return StepResult(review.layer, review.name, "ran", reviewer, findings, dropped=dropped)
