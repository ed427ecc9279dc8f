"""Print an outcome: for a person, as JSON, as SARIF, or as GitHub annotations."""

import json
from collections import Counter
from typing import Any
from urllib.parse import quote

from rolegen import __version__
from rolegen.core.findings import SEVERITIES, Finding, Place, plural
from rolegen.core.terminal import Paint, describe, location, visible
from rolegen.lint.catalogue import manual, summary
from rolegen.lint.engine import Outcome
from rolegen.lint.rules import RULES


def _tally(outcome: Outcome) -> str:
    counts = Counter(finding.severity for finding in outcome.findings)
    parts = [plural(counts[level], level) for level in reversed(SEVERITIES) if counts[level]]
    line = f"Checked {plural(outcome.roles, 'role')}: {', '.join(parts) or 'no findings'}"
    line += f" ({outcome.baselined} more in the baseline)." if outcome.baselined else "."
    fixes = Counter(finding.fix.safe for finding in outcome.findings if finding.fix)
    line += f" --fix mends {fixes[True]}." if fixes[True] else ""
    return line + (f" --fix --unsafe-fixes mends {fixes.total()}." if fixes[False] else "")


def as_text(outcome: Outcome, paint: Paint) -> str:
    return "\n\n".join([*(describe(finding, paint) for finding in outcome.findings), _tally(outcome)])


def as_json(outcome: Outcome) -> str:
    findings = [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "path": finding.place.path,
            "line": finding.place.line,
            "column": finding.place.column,
            "role": finding.role,
            "message": finding.message,
            "help": finding.help,
            "related": [{"path": place.path, "line": place.line, "message": text} for place, text in finding.related],
        }
        for finding in outcome.findings
    ]
    return json.dumps({"version": 1, "findings": findings})


def _sarif_location(place: Place) -> dict[str, Any]:
    uri = quote(place.path, errors="surrogateescape")
    region = {"startLine": place.line, "startColumn": place.column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _sarif_text(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": visible(text).translate(str.maketrans(escapes))}


def as_sarif(outcome: Outcome) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": summary(rule)},
            "help": {"text": summary(rule), "markdown": manual(rule)},
            "defaultConfiguration": {"level": rule.SEVERITY},
        }
        for name, rule in RULES.items()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": list(RULES).index(finding.rule),
            "level": finding.severity,
            "message": _sarif_text(f"{finding.message}. Help: {finding.help}"),
            "locations": [_sarif_location(finding.place)],
            "relatedLocations": [
                {"id": number, "message": _sarif_text(text), **_sarif_location(place)}
                for number, (place, text) in enumerate(finding.related)
            ],
        }
        for finding in outcome.findings
    ]
    driver = {"name": "rolegen", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _annotation(finding: Finding) -> str:
    related = [f"{location(place)}: {text}" for place, text in finding.related]
    lines = [finding.message, *related, f"help: {finding.help}"]
    message = "%0A".join(visible(line).replace("%", "%25") for line in lines)
    path = visible(finding.place.path).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
    level = "notice" if finding.severity == "note" else finding.severity
    return f"::{level} file={path},line={finding.place.line},col={finding.place.column},title={finding.rule}::{message}"


def as_github(outcome: Outcome) -> str:
    return "\n".join([*map(_annotation, outcome.findings), _tally(outcome)])
