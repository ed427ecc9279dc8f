"""Format findings as text for a terminal."""

from collections import Counter

from rolegen.core.findings import SEVERITIES, plural
from rolegen.core.terminal import Paint, describe
from rolegen.lint.engine import Outcome


def summary_line(outcome: Outcome) -> str:
    """Return the last line of a report, such as "Checked 3 roles: 1 error. --fix fixes 1"."""
    counts = Counter(finding.severity for finding in outcome.findings)
    parts = [plural(counts[level], level) for level in reversed(SEVERITIES) if counts[level]]
    line = f"Checked {plural(outcome.roles, 'role')}: {', '.join(parts) or 'no findings'}"
    line += f" ({outcome.baselined} more in the baseline)." if outcome.baselined else "."
    fixes = [finding.fix for finding in outcome.findings if finding.fix]
    safe_count = sum(fix.safe for fix in fixes)
    if safe_count:
        line += f" --fix fixes {safe_count}."
    if len(fixes) > safe_count:
        line += f" --fix --unsafe-fixes fixes {len(fixes)}."
    return line


def as_text(outcome: Outcome, paint: Paint) -> str:
    return "\n\n".join([*(describe(finding, paint) for finding in outcome.findings), summary_line(outcome)])
