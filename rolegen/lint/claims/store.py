"""The results of `factcheck`, in `.rolegen/factcheck/`: one file for each role, and one record on each line.

A record is complete by itself and has no line numbers or times, so that two branches can be merged by keeping the
lines of both.
"""

import json
import re
from typing import Any

from rolegen.core.files import Change, apply, real_path
from rolegen.core.findings import Finding, Refusal, check_format
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace
from rolegen.lint.claims.model import Claim, Reading, parse_claim

FOLDER = ".rolegen/factcheck"
_VERSION = 1
_ATTRIBUTES = f"{FOLDER}/.gitattributes"
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


def file_of(role: str) -> str:
    name = re.sub(r"[^a-z0-9_]+", "-", role.lower()).strip("-")[:80]
    return f"{FOLDER}/role-{name}.jsonl"


class Store:
    """The stored claims and readings of one project."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.claims: dict[str, Claim] = {}
        """By id."""
        self.readings: dict[str, list[Reading]] = {}
        """By role. After a merge, a role can have several."""
        self.damaged: list[Finding] = []
        """A finding for each line that cannot be read."""
        for path in workspace.walk(FOLDER):
            if path.endswith(".jsonl"):
                self._read(workspace.read(path, MAX_BYTES))

    def _read(self, source: Source) -> None:
        for number, line in enumerate(source.lines, 1):
            if not line.strip() or line.startswith(_CONFLICT_MARKERS):
                continue
            try:
                record = json.loads(line)
                check_format(source.path, record["version"], _VERSION)
                self._add(record, str(record["role"]))
            except (ValueError, TypeError, KeyError, RecursionError):
                hint = "restore the line from git, or delete it"
                self.damaged.append(Finding(source.place(number), "this result of factcheck cannot be read", hint))

    def _add(self, record: dict[str, Any], role: str) -> None:
        if "read" in record:
            self.readings.setdefault(role, []).append(Reading(**record["read"]))
            return
        claim = parse_claim(record, role)._replace(dismissed=str(record.get("dismissed", "")))
        if claim.dismissed or claim.id not in self.claims:
            self.claims[claim.id] = claim

    def save(self) -> None:
        """Write every file whose records have changed. Raises `Refusal` rather than lose a damaged line."""
        if self.damaged:
            raise Refusal(self.damaged, self._workspace.root)
        lines: dict[str, list[str]] = {path: [] for path in self._workspace.walk(FOLDER) if path.endswith(".jsonl")}
        records = [{"role": role, "read": each._asdict()} for role, found in self.readings.items() for each in found]
        for record in [*records, *(claim.as_record() for claim in self.claims.values())]:
            line = json.dumps({"version": _VERSION, **record}, ensure_ascii=False)
            lines.setdefault(file_of(str(record["role"])), []).append(line + "\n")
        texts = {path: "".join(sorted(set(found))) for path, found in lines.items()}
        if any(texts.values()) and not self._workspace.exists(_ATTRIBUTES):
            texts[_ATTRIBUTES] = "*.jsonl merge=union\n"
        changes = []
        for path, text in texts.items():
            old, new = self._workspace.try_bytes(path), text.encode("utf-8", "replace") or None
            if new != (old and old.replace(b"\r\n", b"\n")):
                changes.append(Change(real_path(self._workspace, path), old, new))
        apply(self._workspace.root, changes)
