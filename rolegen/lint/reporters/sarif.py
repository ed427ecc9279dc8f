"""Format findings as SARIF 2.1.0, for code scanning."""

import json
from typing import Any
from urllib.parse import quote

from rolegen import __version__
from rolegen.core.findings import Place
from rolegen.core.terminal import visible
from rolegen.lint.catalogue import manual, overview, summary
from rolegen.lint.engine import Outcome
from rolegen.lint.rules import RULES


def _location(place: Place) -> dict[str, Any]:
    uri = quote(place.path, errors="surrogateescape")
    region = {"startLine": place.line, "startColumn": place.column}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _text(text: str) -> dict[str, str]:
    """Return a SARIF message. Square brackets and braces are escaped, because they mark links and placeholders."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": visible(text).translate(str.maketrans(escapes))}


def as_sarif(outcome: Outcome) -> str:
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
