"""Receipts: the committed records of who gave a verdict, and on what content."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Collection
from datetime import datetime, timezone
from typing import Any, NamedTuple

from . import files
from .git import untracked_files
from .zones import RECEIPTS

VERSION = 3
_RUN_KEYS = ("role", "client", "value", "passed", "verdict", "digest", "checked", "files", "unclear", "outside_zone")
_SIGN_OFF_KEYS = ("role", "by", "reason", "task", "passed", "covers", "checked", "files")


class Receipt(NamedTuple):
    """A verifier's verdict, or a person's sign-off. The field names are stored on disk."""

    role: str | None
    """The verifier. None for a sign-off."""
    passed: bool
    checked: dict[str, str | None]
    """The value of each listed file, folder or glob, as `Contents.of` gives it. None if nothing was there."""
    files: dict[str, str | None] | None = None
    """The id of each file that the work changed, and that the verdict applies to without naming it."""
    time: str = ""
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
    outside_zone: list[str] | None = None
    inferred: bool = False
    """Whether no hook could tell for certain that the verifier wrote the verdict."""
    by: str | None = None
    reason: str | None = None
    task: str | None = None
    covers: dict[str, str | None] | None = None
    """For a task's sign-off, the digest of each of its verdict files at the time."""


def hidden_name(path: str) -> str:
    """Return what `files` and `outside_zone` have in place of an untracked file's name, which may be private."""
    return "untracked:" + hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def by_recorded_name(paths: Collection[str]) -> dict[str, str]:
    """Return each path under both of the names that a receipt may have for it."""
    return {name: path for path in paths for name in (path, hidden_name(path))}


def write(root: str, receipt: Receipt, name: str | None = None) -> str:
    """Save a receipt, and return its file's name. Each has its own file, so that branches merge."""
    now = datetime.now(timezone.utc)
    name = name or f"{now:%Y%m%dT%H%M%S}-{receipt.role or 'person'}-{os.urandom(4).hex()}.json"
    time = now.isoformat(timespec="microseconds").replace("+00:00", "Z")
    if receipt.files or receipt.outside_zone:
        hidden = {path: hidden_name(path) for path in untracked_files(root)}
        receipt = receipt._replace(
            files={hidden.get(path, path): value for path, value in (receipt.files or {}).items()},
            outside_zone=[hidden.get(path, path) for path in receipt.outside_zone or ()],
        )
    fields = {key: getattr(receipt, key) for key in ((*_RUN_KEYS, "inferred") if receipt.role else _SIGN_OFF_KEYS)}
    files.save_json(os.path.join(root, RECEIPTS, name), {"version": VERSION, "time": time, **fields}, indent=1)
    return name


def parse(data: bytes) -> Receipt:
    """Raises `ValueError` with the cause if the receipt is damaged. Of a newer one, only the version is read."""
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    if not isinstance(stored, dict):
        raise ValueError("it is not a JSON object")
    stored = {"version": 1, **stored}
    if isinstance(stored["version"], int) and stored["version"] > VERSION:
        return Receipt("", False, {}, version=stored["version"])
    for key, is_valid in _validity(stored).items():
        if not is_valid:
            raise ValueError(f"its `{key}` is missing or wrong")
    return Receipt(**{key: value for key, value in stored.items() if key in Receipt._fields})


def _validity(stored: dict[str, Any]) -> dict[str, bool]:
    def is_map_of_text(value: object) -> bool:
        return isinstance(value, dict) and set(map(type, value.values())) <= {str, type(None)}

    return {
        "version": isinstance(stored["version"], int),
        "role": isinstance(stored.get("role", 0), (str, type(None))),
        "time": isinstance(stored.get("time"), str),
        "passed": isinstance(stored.get("passed"), bool),
        "checked": is_map_of_text(stored.get("checked")),
        **{key: is_map_of_text(stored.get(key) or {}) for key in ("files", "covers")},
        **{key: isinstance(stored.get(key) or "", str) for key in ("value", "verdict", "digest", "task")},
        "unclear": isinstance(stored.get("unclear") or [], list),
    }


def read_all(root: str, but: Collection[str] = ()) -> list[Receipt]:
    """Return the receipts on disk, oldest first, except the damaged ones and the files named in `but`."""
    folder = os.path.join(root, RECEIPTS)
    found = []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if name.endswith(".json") and name not in but:
            try:
                found.append(parse(files.read_bytes(folder, name) or b""))
            except ValueError:
                continue  # `gate check` reports it
    return sorted(found, key=lambda receipt: receipt.time)
