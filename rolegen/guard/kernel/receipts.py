"""Receipts: the committed records of who gave a verdict, and on what change."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Collection, Container, Mapping, Sequence
from datetime import datetime, timezone
from types import MappingProxyType
from typing import Any, NamedTuple

from . import files, globs
from .git import untracked_files
from .zones import RECEIPTS

VERSION = 4
CHANGED = "changed"
"""Recorded for a file that the verifier may have seen in another version. It matches no content."""
OWN = "changed by the verifier"
"""The same, if the verifier may have made the change itself."""
ANY = "*"
"""As `before`: any version. It is for verdicts that say only what a file became, and is never stored."""
_COMMON_KEYS = ("role", "passed", "replaces", "checked", "changes")
_RUN_KEYS = ("client", "value", "verdict", "digest", "unclear", "has_mismatches", "has_checks_not_run", "outside_zone")
_SIGN_OFF_KEYS = ("by", "reason", "task", "covers")
_STORED_KEYS = frozenset({"version", "time", "files", "inferred", *_COMMON_KEYS, *_RUN_KEYS, *_SIGN_OFF_KEYS})
_TEXT = frozenset({str, type(None)})
_NUMBER = frozenset({int, type(None)})


class Change(NamedTuple):
    """What a file was and what it became. A version is a file's id, or "" if there was no file."""

    after: str
    before: dict[str, int | None]
    """Its version in the base, then those that it had on the branch. Each has its edit's fingerprint."""

    @property
    def fingerprint(self) -> int | None:
        """That of the whole change. None if the file is not text, or was added or deleted."""
        return next(iter(self.before.values()), None)

    def is_same(self, other: Change | None) -> bool:
        """Return whether another change has the same result, or ends with the same edit on another base."""
        if other is None or other.after in (CHANGED, OWN):
            return False
        return self.after == other.after or (self.fingerprint is not None and self.fingerprint in other.before.values())


class Receipt(NamedTuple):
    """A verifier's verdict, or a person's sign-off. The field names are stored on disk."""

    role: str | None
    """The verifier. None for a sign-off."""
    passed: bool
    checked: dict[str, str | None]
    """The value of each listed file, folder or glob, as `Contents.of` gives it. None if nothing was there."""
    changes: Mapping[str, Change] = MappingProxyType({})
    """The changes that it judges, by path."""
    replaces: Sequence[str] = ()
    """The names of the receipts that it answers."""
    time: str = ""
    """For statistics. It decides nothing."""
    version: int = VERSION
    client: str | None = None
    value: str | None = None
    """Such as `PASS`."""
    verdict: str | None = None
    """The verdict's file. None if it was given in the reply."""
    digest: str | None = None
    """The digest of the verdict's text."""
    unclear: list[str] | None = None
    """The entries that were not paths. A passing verdict that has any passes nothing."""
    has_mismatches: bool = False
    """Whether a passing verdict lists mismatches, and so passes nothing."""
    has_checks_not_run: bool = False
    outside_zone: list[str] | None = None
    inferred: bool = False
    """Whether the client does not say which role writes a file."""
    by: str | None = None
    reason: str | None = None
    task: str | None = None
    covers: dict[str, str | None] | None = None
    """For a task's sign-off, the digest of each of its verdict files at the time."""
    files: dict[str, str | None] | None = None
    """For earlier releases: the changed files inside the listed folders."""
    name: str = ""
    """The name of its file. Not stored."""
    kind: str = ""
    """For what passes a change without a file of its own, such as an `exemption`. Not stored."""

    def change_of(self, path: str) -> Change | None:
        return self.changes.get(path) or self.changes.get(hidden_name(path))

    def is_by(self, name: str, verdict_glob: str | None, roles: Container[str]) -> bool:
        """Return whether a verifier gave it. One that was renamed is known by its verdict files."""
        if self.role is None or self.role == name or self.role in roles:
            return self.role == name
        return bool(self.verdict and verdict_glob and globs.matches(verdict_glob, self.verdict))


def hidden_name(path: str) -> str:
    """Return what a receipt has in place of an untracked file's name, which may be private."""
    return "untracked:" + hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def by_recorded_name(paths: Collection[str]) -> dict[str, str]:
    """Return each path under both of the names that a receipt may have for it."""
    return {name: path for path in paths for name in (path, hidden_name(path))}


def name_without_receipt(verdict: str, digest: str) -> str:
    """Return the name by which a receipt replaces a FAIL that has no receipt of its own."""
    return f"{verdict}#{digest[:16]}"


def write(root: str, receipt: Receipt, name: str | None = None) -> str:
    """Save a receipt, and return its file's name. Each has its own file, so that branches merge."""
    now = datetime.now(timezone.utc)
    name = name or f"{now:%Y%m%dT%H%M%S}-{receipt.role or 'person'}-{os.urandom(4).hex()}.json"
    time = now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    unlisted = {*receipt.changes, *(receipt.outside_zone or ())}.difference(receipt.checked)
    hidden = {path: hidden_name(path) for path in unlisted & untracked_files(root)} if unlisted else {}
    fields = receipt._asdict() | {
        "changes": {hidden.get(path, path): change._asdict() for path, change in receipt.changes.items()},
        "outside_zone": [hidden.get(path, path) for path in receipt.outside_zone or ()],
    }
    keys = (*_COMMON_KEYS, *((*_RUN_KEYS, "inferred") if receipt.role else _SIGN_OFF_KEYS))
    stored = {"version": VERSION, "time": time, **{key: fields[key] for key in keys}}
    files.save_json(os.path.join(root, RECEIPTS, name), stored, indent=1)
    return name


def parse(name: str, data: bytes) -> Receipt:
    """Raises `ValueError` with the cause if the receipt is damaged. Of a newer one, only the version is read."""
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    if not isinstance(stored, dict):
        raise ValueError("it is not a JSON object")
    version = stored.setdefault("version", 1)
    if isinstance(version, int) and version > VERSION:
        return Receipt("", False, {}, version=version)
    if key := _invalid_key(stored):
        raise ValueError(f"its `{key}` is missing or wrong")
    fields = {key: stored[key] for key in _STORED_KEYS.intersection(stored)}
    fields["changes"] = {
        path: Change(each["after"], each["before"]) for path, each in stored.get("changes", {}).items()
    }
    return Receipt(**fields, name=name)


def _is_map(value: object, types: frozenset[object] = _TEXT) -> bool:
    return isinstance(value, dict) and types.issuperset(map(type, value.values()))


def _is_change(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("after"), str) and _is_map(value.get("before"), _NUMBER)


def _invalid_key(stored: dict[str, Any]) -> str | None:
    changes, replaces = stored.get("changes", {} if stored["version"] != VERSION else None), stored.get("replaces", [])
    validity = {
        "version": isinstance(stored["version"], int) and stored["version"] > 0,
        "role": type(stored.get("role", 0)) in _TEXT,
        "time": isinstance(stored.get("time"), str),
        "passed": isinstance(stored.get("passed"), bool),
        "checked": _is_map(stored.get("checked")),
        "changes": isinstance(changes, dict) and all(map(_is_change, changes.values())),
        "replaces": isinstance(replaces, list) and _TEXT.issuperset(map(type, replaces)),
        "files": _is_map(stored.get("files") or {}),
        "covers": _is_map(stored.get("covers") or {}),
        "unclear": isinstance(stored.get("unclear") or [], list),
    }
    for key in ("value", "verdict", "digest", "task", "by", "reason"):
        validity[key] = type(stored.get(key)) in _TEXT
    return None if all(validity.values()) else min(validity, key=validity.__getitem__)


def parse_all(contents: Mapping[str, bytes]) -> list[Receipt]:
    """Return the receipts with these names and contents. Damaged ones are left for `gate check` to report."""
    found = []
    for name, data in contents.items():
        try:
            found.append(parse(name, data))
        except ValueError:
            continue
    return found


def read_all(root: str) -> list[Receipt]:
    """Return the receipts on disk, in the order of their times."""
    folder = os.path.join(root, RECEIPTS)
    names = (entry.name for entry in files.entries(folder) if entry.name.endswith(".json"))
    return sorted(
        parse_all({name: files.read_bytes(folder, name) or b"" for name in names}), key=lambda each: each.time
    )
