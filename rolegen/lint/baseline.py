"""Findings that a project has accepted for now. They are known by content, so lines may move."""

import hashlib
import json
from collections import Counter
from pathlib import Path

from rolegen.clients.config import array, parse_json
from rolegen.core.files import Change, apply, relative
from rolegen.core.findings import Finding, refusal
from rolegen.core.source import MAX_BYTES, read_source
from rolegen.lint.engine import Outcome

_FIELDS = ("path", "rule", "fingerprint")


def _identity(finding: Finding, folder: Path) -> tuple[str, ...]:
    """The message is no part of it, so that a later release may reword one."""
    lines = (finding.place, *(place for place, _ in finding.related))
    content = json.dumps([finding.role, *(place.text.split() for place in lines if place.text)])
    return (
        relative(finding.place.path, folder),
        finding.rule,
        hashlib.sha256(content.encode()).hexdigest()[:16],
    )


def write_baseline(path: Path, outcome: Outcome) -> None:
    folder = path.parent.resolve()
    old = read_source(Path.cwd(), str(path), MAX_BYTES) if path.exists() else None
    if old and old.text.strip() and '"baseline"' not in old.text:
        raise refusal(f"{path} exists and is not a baseline", "name another file, or delete this one")
    entries = [dict(zip(_FIELDS, key, strict=True)) for key in sorted(_identity(f, folder) for f in outcome.findings)]
    text = json.dumps({"version": 1, "baseline": entries}, indent=2) + "\n"
    apply(folder, [Change(path.name, old.encode(old.raw) if old else None, text.encode())])


def subtract_baseline(path: Path, outcome: Outcome) -> None:
    source = read_source(Path.cwd(), str(path), MAX_BYTES)
    data = parse_json(source)
    entries = array(data, "baseline")
    if data.get("version") != 1 or "baseline" not in data or not all(isinstance(entry, dict) for entry in entries):
        raise refusal("this is not a version 1 baseline", "write one with --write-baseline", source.place())
    accepted = Counter(tuple(str(entry.get(name)) for name in _FIELDS) for entry in entries)
    folder = path.parent.resolve()
    fresh = []
    for finding in outcome.findings:
        key = _identity(finding, folder)
        accepted[key] -= 1
        if accepted[key] < 0:
            fresh.append(finding)
    outcome.baselined = len(outcome.findings) - len(fresh)
    outcome.findings = fresh
