"""Format the result of lint: as text, JSON, GitHub annotations or SARIF."""

import json
from collections import Counter
from typing import Any
from urllib.parse import quote

from rolegen import __version__
from rolegen.core.findings import SEVERITIES, Finding, Fix, Place, plural
from rolegen.core.terminal import Paint, describe, location, visible
from rolegen.lint.engine import Outcome
from rolegen.lint.rules import RULES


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


def _fix(fix: Fix) -> dict[str, object]:
    return {"safe": fix.safe, "edits": [edit._asdict() for edit in sorted({fix.edit, *fix.more})]}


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
            "end_line": finding.place.line,
            "end_column": finding.place.end_column,
            "fix": _fix(finding.fix) if finding.fix else None,
        }
        for finding in outcome.mistakes
    ]
    skipped = {"skipped": outcome.skipped} if outcome.skipped else {}
    return json.dumps({"version": 1, "findings": findings, **skipped})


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


# Format findings as SARIF 2.1.0, for code scanning.


def _location(place: Place) -> dict[str, Any]:
    uri = quote(place.path, errors="surrogateescape")
    region = {"startLine": place.line, "startColumn": place.column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _text(text: str) -> dict[str, str]:
    """Return a SARIF message. Square brackets and braces are escaped, because they mark links and placeholders."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": visible(text).translate(str.maketrans(escapes))}


def as_sarif(outcome: Outcome) -> str:
    from rolegen.lint.catalogue import manual, overview, summary

    rules = [
        {
            "id": name,
            "shortDescription": {"text": summary(rule)},
            "fullDescription": {"text": overview(rule)},
            "help": {"text": summary(rule), "markdown": manual(rule)},
            "defaultConfiguration": {"level": rule.SEVERITY},
        }
        for name, rule in RULES.items()
    ]
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": list(RULES).index(finding.rule) if finding.rule in RULES else -1,
            "level": finding.severity,
            "message": _text(f"{finding.message}. Help: {finding.help}"),
            "locations": [_location(finding.place)],
            "relatedLocations": [
                {"id": number, "message": _text(text), **_location(place)}
                for number, (place, text) in enumerate(finding.related)
            ],
        }
        for finding in outcome.mistakes
    ]
    driver = {"name": "rolegen", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
