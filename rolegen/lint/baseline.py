"""Findings that a project has accepted for now. They are known by content, so lines may move."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rolegen.clients.config import array, parse_json
from rolegen.core.files import Change, apply, relative
from rolegen.core.findings import Finding, refusal
from rolegen.core.releases import check_format
from rolegen.core.source import MAX_BYTES
from rolegen.core.workspace import Workspace
from rolegen.lint.engine import Outcome
from rolegen.project.root import project_root

_VERSION = 1
_NAME = ".rolegen-baseline.json"


def default_file(start: Workspace, to_write: bool = False) -> Path | None:
    """The nearest baseline at or above `start`, relative to it. Where there is none, one is written at the root."""
    folder = next((folder for folder in start.ancestors() if folder.is_file(_NAME)), None)
    if folder is None and to_write:
        folder = project_root(start)
    return Path(relative(folder.root / _NAME, start.root)) if folder else None


class Entry(NamedTuple):
    """One accepted finding. `path` is relative to the baseline's own folder."""

    path: str
    rule: str
    fingerprint: str


class Baseline:
    """The baseline at `file`, a path as the user gave it in the folder `start`."""

    def __init__(self, start: Workspace, file: Path) -> None:
        self._start, self._file = start, file
        self._folder = start.resolve(str(file.parent))

    def _entry(self, finding: Finding) -> Entry:
        """The message is no part of it, so that a later release may reword one."""
        places = (finding.place, *(place for place, _ in finding.related))
        content = json.dumps([finding.role, *(place.text.split() for place in places if place.text)])
        path = relative(self._start.root / finding.place.path, self._folder)
        return Entry(path, finding.rule, hashlib.sha256(content.encode()).hexdigest()[:16])

    def read(self) -> list[Entry]:
        source = self._start.read(str(self._file), MAX_BYTES)
        data = parse_json(source)
        check_format(source.path, data.get("version"), _VERSION)
        stored = array(data, "baseline")
        is_whole = "baseline" in data and all(isinstance(entry, dict) for entry in stored)
        if data.get("version") != _VERSION or not is_whole:
            raise refusal(
                f"this is not a version {_VERSION} baseline", "write one with --write-baseline", source.place()
            )
        return [Entry(*(str(entry.get(name)) for name in Entry._fields)) for entry in stored]

    def write(self, findings: list[Finding], kept: Iterable[Entry] = ()) -> None:
        old = None
        if self._start.exists(str(self._file)):
            source = self._start.read(str(self._file), MAX_BYTES)
            if source.text.strip() and '"baseline"' not in source.text:
                raise refusal(f"{self._file} exists and is not a baseline", "name another file, or delete this one")
            if stated := re.search(r'"version": (\d{1,9})', source.text):
                check_format(source.path, int(stated[1]), _VERSION)
            old = source.encode(source.raw)
        entries = [entry._asdict() for entry in sorted([*kept, *map(self._entry, findings)])]
        text = json.dumps({"version": _VERSION, "baseline": entries}, indent=2) + "\n"
        apply(self._folder, [Change(self._file.name, old, text.encode())])

    def subtract_from(self, outcome: Outcome) -> None:
        """Each entry accepts one finding."""
        accepted = Counter(self.read())
        fresh = []
        for finding in outcome.findings:
            entries = (self._entry(rival) for rival in (finding, *finding.duplicates))
            if entry := next((entry for entry in entries if accepted[entry]), None):
                accepted[entry] -= 1
            else:
                fresh.append(finding)
        outcome.baselined = len(outcome.findings) - len(fresh)
        outcome.findings = fresh
