"""Format findings as JSON."""

import json

from rolegen.core.findings import Fix
from rolegen.lint.engine import Outcome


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
