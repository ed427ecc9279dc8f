"""Findings for a person."""

from collections import Counter

from rolegen.core.findings import SEVERITIES, plural
from rolegen.core.terminal import Paint, describe
from rolegen.lint.engine import Outcome


def tally(outcome: Outcome) -> str:
    counts = Counter(finding.severity for finding in outcome.findings)
    parts = [plural(counts[level], level) for level in reversed(SEVERITIES) if counts[level]]
    line = f"Checked {plural(outcome.roles, 'role')}: {', '.join(parts) or 'no findings'}"
    line += f" ({outcome.baselined} more in the baseline)." if outcome.baselined else "."
    fixes = Counter(finding.fix.safe for finding in outcome.findings if finding.fix)
    line += f" --fix mends {fixes[True]}." if fixes[True] else ""
    return line + (f" --fix --unsafe-fixes mends {fixes.total()}." if fixes[False] else "")


def as_text(outcome: Outcome, paint: Paint) -> str:
    return "\n\n".join([*(describe(finding, paint) for finding in outcome.findings), tally(outcome)])
