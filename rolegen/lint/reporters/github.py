"""Format findings as GitHub Actions annotations."""

from rolegen.core.findings import Finding
from rolegen.core.terminal import location, visible
from rolegen.lint.engine import Outcome
from rolegen.lint.reporters.text import summary_line


def _annotation(finding: Finding) -> str:
    """Return a workflow command such as `::error file=…::message`, with special characters percent-encoded."""
    related = [f"{location(place)}: {text}" for place, text in finding.related]
    lines = [finding.message, *related, f"help: {finding.help}"]
    message = "%0A".join(visible(line).replace("%", "%25") for line in lines)
    path = visible(finding.place.path).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    level = "notice" if finding.severity == "note" else finding.severity
    return f"::{level} file={path},line={finding.place.line},col={finding.place.column},title={finding.rule}::{message}"


def as_github(outcome: Outcome) -> str:
    return "\n".join([*map(_annotation, outcome.findings), summary_line(outcome)])
