"""The import record, which lists the hand-written files that `rolegen import` read into the spec.

Render may overwrite such a file without `--force`, as long as the file has not changed since.
"""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, Settings
from rolegen.clients.config import array, read_config, table
from rolegen.core.files import Change, real_path
from rolegen.core.findings import check_format
from rolegen.core.workspace import Workspace
from rolegen.project.marker import digest, read_stamp
from rolegen.spec.model import Role, Spec

FILE = ".rolegen/imported.json"
# The share of a file's word pairs that a role's prompt must contain to count as imported from that file.
_MIN_SHARE = 0.5
_MIN_SHARE_WITH_SAME_DESCRIPTION = 0.2
# A prompt may have been shortened a lot, so the file counts as at most this many times as long as the prompt.
_MAX_LENGTH_RATIO = 4


class Entry(NamedTuple):
    """One imported file."""

    role: str
    """The name of the role that it was imported as."""
    client: str
    digest: str
    """The `marker.digest` of its text when it was imported."""
    added: tuple[str, ...] = ()
    """For a hand edit of a generated file, the `fingerprints` that the edit added."""
    removed: tuple[str, ...] = ()
    """The `fingerprints` that it removed."""

    def is_in_spec(self, current: str, rendered: str, definition: str) -> bool:
        """Return whether a file is as it was imported, and the spec still has what was taken from it.

        `rendered` is the text that the spec renders for the file, and `definition` is the spec's own text.
        """
        if digest(current) != self.digest:
            return False
        removed = set(self.removed)
        if not self.added and not removed and (stamp := read_stamp("", current)):
            removed = {stamp.rendered_digest}  # For earlier releases, which recorded only the file's digest.
        present = fingerprints(rendered)
        return removed.isdisjoint(present) and set(self.added) <= present | fingerprints(definition)


def fingerprints(text: str) -> set[str]:
    """Return the digest of a text, and that of each of its lines."""
    return {digest(text), *(digest(line.strip()) for line in text.split("\n"))}


def read_record(workspace: Workspace) -> dict[str, Entry]:
    """Return the entries by path. A missing or damaged record has none, so it allows no file to be overwritten."""
    found = read_config(workspace, FILE, Settings())
    data = found[1] if found else {}
    check_format(FILE, data.get("version"), 1)
    return {
        path: _entry(entry)
        for path, entry in table(data, "files").items()
        if isinstance(entry, dict) and ".." not in path.split("/") and not Path(path).is_absolute()
    }


def _entry(stored: dict[str, Any]) -> Entry:
    role, client, file_digest = (str(stored.get(key)) for key in ("role", "client", "digest"))
    added, removed = (tuple(map(str, array(stored, key))) for key in ("added", "removed"))
    return Entry(role, client, file_digest, added, removed)


def valid_entries(spec: Spec) -> dict[str, Entry]:
    """Return the entries whose role in the spec is still the role that was imported, by path.

    The spec may have been replaced since the import, and may have an unrelated role of the same name. A role counts
    as the imported one if one of its files has been rendered already, or has a prompt similar to the role's.
    """
    record = read_record(spec.workspace)
    roles = {role.name: role for role in spec.roles}
    confirmed = set()
    for path, entry in record.items():
        if entry.role not in roles or entry.client not in CLIENTS or entry.role in confirmed:
            continue
        source = spec.workspace.try_read(path)
        if source is None:
            continue
        file = CLIENTS[entry.client].format.parse(source, Context(spec.lint.known))
        if read_stamp(source.path, source.text) or _has_similar_prompt(roles[entry.role], file):
            confirmed.add(entry.role)
    return {path: entry for path, entry in record.items() if entry.role in confirmed}


def _has_similar_prompt(role: Role, file: RoleFile) -> bool:
    """Return whether the role's prompt contains enough of the file's prompt to have been imported from it."""
    file_pairs, role_pairs = _word_pairs(file.prompt.text), _word_pairs(role.prompts.get(file.client, role.prompt).text)
    has_same_description = role.description_on(file.client).split() == file.description.split()
    min_share = _MIN_SHARE_WITH_SAME_DESCRIPTION if has_same_description else _MIN_SHARE
    file_length = min(len(file_pairs), len(role_pairs) * _MAX_LENGTH_RATIO)
    return len(file_pairs & role_pairs) >= min_share * file_length


def _word_pairs(text: str) -> set[tuple[str, str]]:
    """Return the pairs of adjacent words. An empty word is put first, so that a one-word text has a pair too."""
    return set(pairwise(["", *text.split()]))


def record_change(workspace: Workspace, entries: dict[str, Entry]) -> Change:
    """Return the change that saves these entries as the record, or that deletes the record if there are none."""
    files = {path: entry._asdict() for path, entry in sorted(entries.items())}
    text = json.dumps({"version": 1, "files": files}, indent=2) + "\n"
    path = real_path(workspace, FILE)
    return Change(path, workspace.try_bytes(path), text.encode() if files else None)
