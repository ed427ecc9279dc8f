"""What the gate costs and catches, from the local journal."""

from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from rolegen.core.releases import check_format
from rolegen.runtime.kernel import journal

_SAME_REASON = 0.7


class Summary(NamedTuple):
    """`multiplier` is all runs of executors and verifiers over the executors' alone."""

    runs: dict[str, int]
    verdicts: int
    not_passed: int
    share_not_passed: float | None
    multiplier: float | None
    median_seconds_to_verdict: float | None
    denials: dict[str, int]
    strays: int
    escalate: list[dict[str, Any]]


def _verdicts(record: "journal.Entry") -> "list[journal.Given]":
    return record.get("verdicts") or []


def _waits(records: "list[journal.Entry]") -> list[float]:
    """From an executor's start to the next verdict."""
    waits, started = [], None
    for record in records:
        if record["event"] == "start" and record.get("kind") == "executor":
            started = started or record["time"]
        elif _verdicts(record) and started:
            waits.append(record["time"] - started)
            started = None
    return waits


def _repeated_failures(records: "list[journal.Entry]") -> list[dict[str, Any]]:
    """The verdicts that have failed twice or more since they last passed."""
    streaks: dict[tuple[str | None, str | None], list[str]] = {}
    for record in records:
        for verdict in _verdicts(record):
            key = record["role"], verdict["file"]
            streaks[key] = [] if verdict["passed"] else [*streaks.get(key, []), verdict["reason"]]
    return [
        {
            "role": role,
            "verdict": file,
            "failures": len(reasons),
            "same_reason": SequenceMatcher(None, reasons[-2], reasons[-1]).ratio() >= _SAME_REASON,
            "reason": reasons[-1],
        }
        for (role, file), reasons in streaks.items()
        if len(reasons) > 1
    ]


def summarise(root: Path) -> Summary:
    records = journal.read(str(root))
    for record in records:
        check_format(journal.FILE, record.get("version"), 1)
    stops = [record for record in records if record["event"] == "stop"]
    given = [verdict for record in stops for verdict in _verdicts(record)]
    kinds = Counter(record.get("kind") for record in stops)
    failures = sum(not verdict["passed"] for verdict in given)
    waits = _waits(records)
    return Summary(
        runs=dict(Counter(record["role"] or "main agent" for record in stops)),
        verdicts=len(given),
        not_passed=failures,
        share_not_passed=round(failures / len(given), 3) if given else None,
        multiplier=round(1 + kinds["verifier"] / kinds["executor"], 2) if kinds["executor"] else None,
        median_seconds_to_verdict=round(median(waits), 1) if waits else None,
        denials=dict(Counter(r.get("role") or "main agent" for r in records if r["event"] == "denied")),
        strays=sum(record["event"] == "stray" for record in records),
        escalate=_repeated_failures(records),
    )
