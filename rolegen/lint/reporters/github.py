"""Format findings as GitHub Actions annotations."""

from collections import Counter

from rolegen.core.findings import Finding, plural
from rolegen.core.terminal import location, visible
from rolegen.lint.engine import Outcome
from rolegen.lint.reporters.text import summary_line

# GitHub shows this many annotations of each level for one step.
_MAX_ANNOTATIONS = 10
_MAX_RELATED = 20


def _annotation(finding: Finding) -> str:
    """Return a workflow command such as `::error file=…::message`, with special characters percent-encoded."""
    related = [f"{location(place)}: {text}" for place, text in finding.related[:_MAX_RELATED]]
    if len(finding.related) > _MAX_RELATED:
        related.append(f"and {plural(len(finding.related) - _MAX_RELATED, 'more place')}")
    lines = [finding.message, *related, f"help: {finding.help}"]
    message = "%0A".join(visible(line).replace("%", "%25") for line in lines)
    path = visible(finding.place.path).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    level = "notice" if finding.severity == "note" else finding.severity
    return f"::{level} file={path},line={finding.place.line},col={finding.place.column},title={finding.rule}::{message}"


def annotations(findings: list[Finding]) -> list[str]:
    """Return a line for each finding.

    Past GitHub's limit a finding is a plain line, and the last annotation says so.
    """
    totals, shown = Counter(finding.severity for finding in findings), Counter[str | None]()
    lines = []
    for finding in findings:
        shown[finding.severity] += 1
        number, total = shown[finding.severity], totals[finding.severity]
        if number > _MAX_ANNOTATIONS:
            lines.append(f"{location(finding.place)}: {finding.severity}[{finding.rule}]: {visible(finding.message)}")
        elif number == _MAX_ANNOTATIONS < total:
            more = f"{plural(total - number, f'more {finding.severity}')}: see the log of this step"
            lines.append(_annotation(finding._replace(help=f"{finding.help} ({more})")))
        else:
            lines.append(_annotation(finding))
    return lines


def as_github(outcome: Outcome) -> str:
    return "\n".join([*annotations(outcome.mistakes), summary_line(outcome)])
