"""`gate log`: statistics on runs, verdicts and denied calls, from the local journal."""

from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from rolegen.core.files import relative
from rolegen.core.findings import check_format
from rolegen.guard.kernel import journal

# Two failures count as having the same reason if their texts are at least this similar, on a scale from 0 to 1.
_MIN_REASON_SIMILARITY = 0.7
_MAIN_AGENT = "main agent"


class Summary(NamedTuple):
    """The statistics of a journal. The field names are JSON keys. A figure is None if there is no data for it."""

    runs: dict[str, int]
    """The number of finished runs, by role."""
    verdicts: int
    not_passed: int
    share_not_passed: float | None
    """From 0 to 1."""
    multiplier: float | None
    """The cost of verification: the runs of executors and verifiers together, divided by the runs of executors."""
    median_seconds_to_verdict: float | None
    """Measured from an executor's start to the next verdict."""
    denials: dict[str, int]
    """The number of tool calls that the guard denied, by role."""
    strays: int
    """The number of runs during which a file outside the role's zone changed."""
    escalate: list[dict[str, Any]]
    """The verdicts that have failed at least twice in a row."""


def _verdicts(entry: "journal.Entry") -> "list[journal.GivenVerdict]":
    return entry.get("verdicts") or []


def _seconds_to_verdicts(entries: "list[journal.Entry]") -> list[float]:
    """Return the time from an executor's start to the next verdict. Of several starts before it, the first counts."""
    durations = []
    start_time = None
    for entry in entries:
        if entry["event"] == "start" and entry.get("kind") == "executor":
            start_time = start_time or entry["time"]
        elif _verdicts(entry) and start_time:
            durations.append(entry["time"] - start_time)
            start_time = None
    return durations


def _repeated_failures(entries: "list[journal.Entry]") -> list[dict[str, Any]]:
    """Return the verdicts that have failed twice or more since they last passed."""
    failure_reasons: dict[tuple[str | None, str | None], list[str]] = {}
    for entry in entries:
        for verdict in _verdicts(entry):
            reasons = failure_reasons.setdefault((entry["role"], verdict["file"]), [])
            if verdict["passed"]:
                reasons.clear()
            else:
                reasons.append(verdict["reason"])
    return [
        {
            "role": role,
            "verdict": file,
            "failures": len(reasons),
            "same_reason": SequenceMatcher(None, reasons[-2], reasons[-1]).ratio() >= _MIN_REASON_SIMILARITY,
            "reason": reasons[-1],
        }
        for (role, file), reasons in failure_reasons.items()
        if len(reasons) > 1
    ]


def summarise(root: Path) -> Summary:
    """Return the statistics of the project's journal. Raises `Refusal` if a newer release wrote to it."""
    entries = []
    # For earlier releases: their guard keeps the journal in the project.
    for path in dict.fromkeys((str(root / journal.LOCAL / journal.NAME), journal.path_of(str(root)))):
        for entry in journal.read_file(path):
            check_format(relative(Path(path), root), entry.get("version"), 1)
            entries.append(entry)
    stops = [entry for entry in entries if entry["event"] == "stop"]
    denials = [entry for entry in entries if entry["event"] == "denied"]
    verdicts = [verdict for entry in stops for verdict in _verdicts(entry)]
    runs_by_kind = Counter(entry.get("kind") for entry in stops)
    executor_runs, verifier_runs = runs_by_kind["executor"], runs_by_kind["verifier"]
    failures = sum(not verdict["passed"] for verdict in verdicts)
    durations = _seconds_to_verdicts(entries)
    return Summary(
        runs=dict(Counter(entry["role"] or _MAIN_AGENT for entry in stops)),
        verdicts=len(verdicts),
        not_passed=failures,
        share_not_passed=round(failures / len(verdicts), 3) if verdicts else None,
        multiplier=round(1 + verifier_runs / executor_runs, 2) if executor_runs else None,
        median_seconds_to_verdict=round(median(durations), 1) if durations else None,
        denials=dict(Counter(entry["role"] or _MAIN_AGENT for entry in denials)),
        strays=sum(entry["event"] == "stray" for entry in entries),
        escalate=_repeated_failures(entries),
    )
