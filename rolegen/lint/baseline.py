"""The baseline file: existing findings that a project has accepted, and that lint leaves out.

An entry identifies a finding by the text of its lines, not by their numbers, so it still matches if the lines move.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from rolegen.clients.config import array, parse_json
from rolegen.core.digest import sha256
from rolegen.core.files import Change, apply, relative
from rolegen.core.findings import Finding, Place, Refusal, check_format, refusal
from rolegen.core.source import MAX_BYTES
from rolegen.core.workspace import Workspace
from rolegen.lint.engine import Outcome
from rolegen.project.root import project_root

_VERSION = 1
_MAX_SUBSET_PLACES = 7
_DEFAULT_NAME = ".rolegen-baseline.json"


def default_file(start: Workspace, to_write: bool = False) -> Path | None:
    """Return the path, relative to `start`, of the nearest baseline in `start` or a folder above it.

    If there is no baseline, return None, or with `to_write` the path of a new one at the project's root.
    """
    folder = next((folder for folder in start.ancestors() if folder.is_file(_DEFAULT_NAME)), None)
    if folder is None and to_write:
        folder = project_root(start)
    return Path(relative(folder.root / _DEFAULT_NAME, start.root)) if folder else None


class Entry(NamedTuple):
    """One accepted finding. The field names are the keys in the baseline file."""

    path: str
    """The finding's file, relative to the baseline's folder."""
    rule: str
    fingerprint: str
    """A hash of the role's name and of the lines that the finding points at."""


class Baseline:
    """A baseline file. `file` is its path as the user gave it: absolute, or relative to `start`."""

    def __init__(self, start: Workspace, file: Path) -> None:
        self._start, self._file = start, file
        self._folder = start.resolve(str(file.parent))

    def _entry(self, finding: Finding, places: Iterable[Place] = ()) -> Entry:
        """Return the entry that accepts a finding. It leaves out the message, so that messages can be reworded."""
        places = places or (finding.place, *(each for each, _ in finding.related if self._start.is_public(each.path)))
        words_by_line = [place.text.split() for place in places if place.text]
        content = json.dumps([finding.role, *words_by_line])
        path = relative(self._start.root / finding.place.path, self._folder)
        return Entry(path, finding.rule, sha256(content.encode())[:16])

    def _accepting_entries(self, finding: Finding) -> Iterator[Entry]:
        """Yield each entry that would accept a finding.

        For earlier releases: they counted fewer of a role's mentions of a missing thing, so a subset is accepted too.
        They also hashed the lines of private files.
        """
        yield from map(self._entry, (finding, *finding.duplicates))
        for report in (finding, *finding.duplicates):
            yield self._entry(report, (report.place, *(place for place, _ in report.related)))
        for report in (finding, *finding.duplicates) if finding.subject else ():
            places = [report.place, *(place for place, _ in report.related)][:_MAX_SUBSET_PLACES]
            places.sort(key=lambda place: (place.path != report.place.path, place))
            for size in range(1, len(places) + 1):
                yield from (self._entry(report, subset) for subset in combinations(places, size))

    def read(self) -> list[Entry]:
        """Return the stored entries. Raises `Refusal` if the file is not a baseline that this release can read."""
        source = self._start.read(str(self._file), MAX_BYTES)
        data = parse_json(source)
        check_format(source.path, data.get("version"), _VERSION)
        stored = array(data, "baseline")
        is_well_formed = "baseline" in data and all(isinstance(entry, dict) for entry in stored)
        if data.get("version") != _VERSION or not is_well_formed:
            raise refusal(
                f"this is not a version {_VERSION} baseline", "write one with --write-baseline", source.place()
            )
        return [Entry(*(str(entry.get(name)) for name in Entry._fields)) for entry in stored]

    def write(self, findings: list[Finding], kept: Iterable[Entry] = ()) -> None:
        """Replace the baseline with entries for `findings`, plus the entries in `kept`.

        Raises `Refusal` rather than overwrite another kind of file, or the baseline of a newer release.
        """
        old = None
        if self._start.exists(str(self._file)):
            source = self._start.read(str(self._file), MAX_BYTES)
            if source.text.strip() and '"baseline"' not in source.text:
                raise refusal(f"{self._file} exists and is not a baseline", "name another file, or delete this one")
            if version := re.search(r'"version": (\d{1,9})', source.text):
                check_format(source.path, int(version[1]), _VERSION)
            old = source.encode(source.raw)
        entries = [entry._asdict() for entry in sorted([*kept, *map(self._entry, findings)])]
        text = json.dumps({"version": _VERSION, "baseline": entries}, indent=2) + "\n"
        target = self._start.resolve(str(self._file))
        apply(target.parent, [Change(target.name, old, text.encode())])

    def unchecked_entries(self, outcome: Outcome) -> list[Entry]:
        """Return the stored entries for the files and the rules that this run of lint did not check."""
        try:
            stored = self.read()
        except Refusal:  # `write` decides whether the file may be replaced.
            return []
        found_again = set(map(self._entry, outcome.findings))
        return [
            entry
            for entry in stored
            if entry not in found_again and not outcome.has_checked(self._folder / entry.path, entry.rule)
        ]

    def subtract_from(self, outcome: Outcome) -> None:
        """Remove the accepted findings from `outcome`, and record their number in it.

        Each entry accepts one finding. An entry for one of a finding's duplicates accepts that finding too.
        """
        unused = Counter(self.read())
        remaining = []
        for finding in outcome.findings:
            for entry in self._accepting_entries(finding):
                if unused[entry]:
                    unused[entry] -= 1
                    break
            else:
                remaining.append(finding)
        outcome.baselined = len(outcome.findings) - len(remaining)
        outcome.findings = remaining
