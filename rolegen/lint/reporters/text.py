"""Format findings as text for a terminal."""

from collections import Counter

from rolegen.core.findings import SEVERITIES, plural
from rolegen.core.terminal import Paint, describe
from rolegen.lint.engine import Outcome


def summary_line(outcome: Outcome) -> str:
    """Return the last line of a report, such as "Checked 3 roles: 1 error. --fix fixes 1"."""
    counts = Counter(finding.severity for finding in outcome.mistakes)
    parts = [plural(counts[level], level) for level in reversed(SEVERITIES) if counts[level]]
    line = f"Checked {plural(outcome.roles, 'role')}: {', '.join(parts) or 'no findings'}"
    line += f" ({outcome.baselined} more in the baseline)" if outcome.baselined else ""
    line += f" ({outcome.already_there} more before this branch)." if outcome.already_there else "."
    fixes = [finding.fix for finding in outcome.findings if finding.fix]
    safe_count = sum(fix.safe for fix in fixes)
    if safe_count:
        line += f" --fix fixes {safe_count}."
    if len(fixes) > safe_count:
        line += f" --fix --unsafe-fixes fixes {len(fixes)}."
    return line


def as_text(outcome: Outcome, paint: Paint, with_notes: bool) -> str:
    shown = [finding for finding in outcome.mistakes if with_notes or finding.severity != "note"]
    hidden = Counter(finding.rule for finding in outcome.mistakes if not with_notes and finding.severity == "note")
    counts = ", ".join(f"{count} {rule}" for rule, count in hidden.most_common())
    notes_line = f"Notes: {counts}. --notes shows them.\n" if hidden else ""
    return "\n\n".join([*(describe(finding, paint) for finding in shown), notes_line + summary_line(outcome)])
