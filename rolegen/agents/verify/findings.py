"""The findings of `rolegen verify`, how duplicates are merged, and the verdict that results."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

SEVERITIES = ("high", "medium", "low")
CATEGORIES = ("correctness", "completeness", "consistency", "safety")


class VerifyFinding(NamedTuple):
    """One problem that a layer found. The field names are keys in the JSON output and in the stored record."""

    layer: int
    source: str
    """The name of the step that found it, such as `paths`, `peer` or `tester`."""
    file: str
    line: int
    criteria: tuple[str, ...]
    """The ids of the acceptance criteria that it is about, such as `AC-1`."""
    severity: str
    """One of `SEVERITIES`."""
    category: str
    """One of `CATEGORIES`."""
    message: str
    evidence: str
    """A quote from `file`."""


class StepResult(NamedTuple):
    """The result of one check or review. Except for `findings`, the field names are JSON keys under `layers`."""

    layer: int
    name: str
    status: Literal["ran", "skipped", "failed"]
    """`failed` means that the step could not do its job. A step that found problems has the status `ran`."""
    detail: str = ""
    findings: tuple[VerifyFinding, ...] = ()
    dropped: int = 0
    """The number of a model's findings that were discarded because their quote was not found."""


def merge(findings: Iterable[VerifyFinding]) -> list[VerifyFinding]:
    """Return the findings without duplicates, the most severe first.

    Duplicates have the same file, category and criterion. For a finding with no criterion, its line is used instead.
    The finding of the earlier layer is kept, and within a layer the more severe one. Layer 1's are all kept.
    """
    kept = []
    seen: set[tuple[str, str | int, str]] = set()
    for finding in sorted(findings, key=lambda finding: (finding.layer, SEVERITIES.index(finding.severity))):
        subjects: tuple[str | int, ...] = finding.criteria or (finding.line,)
        keys = {(finding.file, subject, finding.category) for subject in subjects}
        if finding.layer == 1 or not keys.issubset(seen):
            kept.append(finding)
            seen |= keys
    return sorted(kept, key=lambda finding: (SEVERITIES.index(finding.severity), finding.file, finding.line))


def verdict(findings: list[VerifyFinding], steps: list[StepResult]) -> str:
    """Return BLOCKED, CONDITIONAL or PASS. A PASS needs a step that checked the artifacts, and none that failed."""
    severities = {finding.severity for finding in findings}
    if "high" in severities:
        return "BLOCKED"
    has_checked = any(step.status == "ran" and step.name != "shellcheck" for step in steps)
    if "medium" in severities or not has_checked or any(step.status == "failed" for step in steps):
        return "CONDITIONAL"
    return "PASS"
