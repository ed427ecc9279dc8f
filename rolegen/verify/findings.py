"""What the layers find, how their findings merge, and the verdict that follows."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

SEVERITIES = ("high", "medium", "low")
CATEGORIES = ("correctness", "completeness", "consistency", "safety")


class Fault(NamedTuple):
    """`source` is the floor's check, the provider, or the role. `evidence` is a quote from `file`."""

    layer: int
    source: str
    file: str
    line: int
    criteria: tuple[str, ...]
    severity: str
    category: str
    message: str
    evidence: str


class Layer(NamedTuple):
    """One pass of one layer. `dropped` counts the findings that had no evidence."""

    layer: int
    name: str
    status: Literal["ran", "skipped", "failed"]
    detail: str = ""
    faults: tuple[Fault, ...] = ()
    dropped: int = 0


def merge(faults: Iterable[Fault]) -> list[Fault]:
    """One finding for each (artifact, criterion, category): the earlier layer's, then the graver one.

    A finding on no criterion is known by its line, and the floor's own are all distinct.
    """
    kept = []
    taken: set[tuple[str, str | int, str]] = set()
    for fault in sorted(faults, key=lambda fault: (fault.layer, SEVERITIES.index(fault.severity))):
        subjects: tuple[str | int, ...] = fault.criteria or (fault.line,)
        keys = {(fault.file, subject, fault.category) for subject in subjects}
        if fault.layer == 1 or not keys <= taken:
            kept.append(fault)
            taken |= keys
    return sorted(kept, key=lambda fault: (SEVERITIES.index(fault.severity), fault.file, fault.line))


def verdict(faults: list[Fault], layers: list[Layer]) -> str:
    """A layer that failed checked nothing, so the result is then CONDITIONAL at best."""
    severities = {fault.severity for fault in faults}
    if "high" in severities:
        return "BLOCKED"
    return "CONDITIONAL" if "medium" in severities or any(layer.status == "failed" for layer in layers) else "PASS"
