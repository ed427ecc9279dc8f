"""Format findings as JSON."""

import json

from rolegen.lint.engine import Outcome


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
        for finding in outcome.mistakes
    ]
    skipped = {"skipped": outcome.skipped} if outcome.skipped else {}
    return json.dumps({"version": 1, "findings": findings, **skipped})
