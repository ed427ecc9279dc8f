"""The results of `factcheck`, in `.rolegen/factcheck/`: one file for each role, and one record on each line.

A record is complete by itself and has no line numbers or times, so that two branches can be merged by keeping the
lines of both.
"""

import json
import re
from typing import Any, NamedTuple

from rolegen.core.digest import sha256
from rolegen.core.files import Change, apply, real_path
from rolegen.core.findings import Finding, Refusal, check_format
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace

FOLDER = ".rolegen/factcheck"
_VERSION = 2
"""Version 2 adds the dismissal of a line, which has no evidence. Other records are still written as version 1."""
_ATTRIBUTES = f"{FOLDER}/.gitattributes"
_CONFLICT_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Evidence(NamedTuple):
    """A fact about the repository. Either `path` and `quote` are set, or one of the other two, or nothing."""

    path: str = ""
    quote: str = ""
    absent_path: str = ""
    absent_text: str = ""


class Claim(NamedTuple):
    """The field names are stored on disk."""

    role: str
    quote: str
    why: str
    evidence: Evidence
    replacement: str | None = None
    """The text to put in place of the quote."""
    guideline_is_stale: bool = False
    """Whether a guideline makes the same wrong statement."""
    dismissed: str = ""
    """A person's reason for rejecting the model's judgement."""

    @property
    def id(self) -> str:
        return digest(self.role, " ".join(self.quote.split()), self.evidence)

    def as_record(self) -> dict[str, Any]:
        evidence = {key: value for key, value in self.evidence._asdict().items() if value}
        record = {**self._asdict(), "evidence": evidence}
        return {key: value for key, value in record.items() if value != self._field_defaults.get(key, ())}


class Reading(NamedTuple):
    """The digests of what a role depended on when a model read it. The field names are stored on disk."""

    text: str
    guidelines: str
    files: str


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts).encode())[:8]


def parse_claim(record: dict[str, Any], role: str) -> Claim:
    """Return the claim in a line of a reply or of a stored file. Raises `ValueError` with the reason if it has none."""
    quote, why, given = record.get("quote"), record.get("why"), record.get("evidence")
    if not (isinstance(quote, str) and isinstance(why, str) and isinstance(given, dict) and quote and why.strip()):
        raise ValueError("it needs `quote`, `why` and `evidence`")
    texts = {key: value for key, value in given.items() if isinstance(value, str) and value.strip()}
    if "path" in texts and "quote" in texts:
        evidence = Evidence(texts["path"], texts["quote"])
    elif "absent_path" in texts:
        evidence = Evidence(absent_path=texts["absent_path"].strip())
    elif "absent_text" in texts:
        evidence = Evidence(absent_text=texts["absent_text"].strip())
    else:
        raise ValueError("its evidence needs `path` and `quote`, or `absent_path`, or `absent_text`")
    replacement = record.get("replacement")
    is_stale = record.get("guideline_is_stale") is True
    return Claim(role, quote, why.strip(), evidence, replacement if isinstance(replacement, str) else None, is_stale)


def _file_of(role: str) -> str:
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
        if record["evidence"] == {} and record["dismissed"]:
            claim = Claim(role, str(record["quote"]), "", Evidence())
        else:
            claim = parse_claim(record, role)
        self.add(claim._replace(dismissed=str(record.get("dismissed", ""))))

    def add(self, claim: Claim) -> None:
        """Add a claim. Of two with the same id, a dismissed one is kept."""
        if claim.dismissed or claim.id not in self.claims:
            self.claims[claim.id] = claim

    def save(self) -> None:
        """Write every file whose records have changed. Raises `Refusal` rather than lose a damaged line."""
        if self.damaged:
            raise Refusal(self.damaged, self._workspace.root)
        lines: dict[str, list[str]] = {path: [] for path in self._workspace.walk(FOLDER) if path.endswith(".jsonl")}
        records = [{"role": role, "read": each._asdict()} for role, found in self.readings.items() for each in found]
        for record in [*records, *(claim.as_record() for claim in self.claims.values())]:
            line = json.dumps({"version": 2 if record.get("evidence") == {} else 1, **record}, ensure_ascii=False)
            lines.setdefault(_file_of(str(record["role"])), []).append(line + "\n")
        texts = {path: "".join(sorted(set(found))) for path, found in lines.items()}
        if any(texts.values()) and not self._workspace.exists(_ATTRIBUTES):
            texts[_ATTRIBUTES] = "*.jsonl merge=union\n"
        changes = []
        for path, text in texts.items():
            old, new = self._workspace.try_bytes(path), text.encode("utf-8", "replace") or None
            if new != (old and old.replace(b"\r\n", b"\n")):
                changes.append(Change(real_path(self._workspace, path), old, new))
        apply(self._workspace.root, changes)
