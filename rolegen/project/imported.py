"""The record of the files that `import` read. Render may take one over for as long as it is unchanged."""

import json
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, Settings
from rolegen.clients.config import read_config, table
from rolegen.core.files import Change, real_path
from rolegen.core.releases import check_format
from rolegen.core.workspace import Workspace
from rolegen.project.marker import read_stamp
from rolegen.spec.model import Role, Spec

FILE = ".rolegen/imported.json"


class Entry(NamedTuple):
    role: str
    client: str
    digest: str


def read_record(workspace: Workspace) -> dict[str, Entry]:
    """A damaged record grants nothing."""
    found = read_config(workspace, FILE, Settings())
    check_format(FILE, found[1].get("version") if found else None, 1)
    files = table(found[1], "files") if found else {}
    return {
        path: Entry(*(str(entry.get(key)) for key in Entry._fields))
        for path, entry in files.items()
        if isinstance(entry, dict) and ".." not in path.split("/") and not Path(path).is_absolute()
    }


def held(spec: Spec) -> dict[str, Entry]:
    """The entries whose role is still the one that was imported. The spec may have been started over since."""
    record, roles = read_record(spec.workspace), {role.name: role for role in spec.roles}
    kept = set()
    for path, entry in record.items():
        if entry.role in roles and entry.client in CLIENTS and entry.role not in kept:
            source = spec.workspace.try_read(path)
            file = CLIENTS[entry.client].format.parse(source, Context(spec.lint.known)) if source else None
            if source and file and (read_stamp(source.text) or _descends(roles[entry.role], file)):
                kept.add(entry.role)
    return {path: entry for path, entry in record.items() if entry.role in kept}


def _descends(role: Role, file: RoleFile) -> bool:
    """Whether enough of the file's prompt is in the role's. Less is enough under the same description."""
    before, now = (set(pairwise(["", *prompt.text.split()])) for prompt in (file.prompt, role.prompt))
    enough = 0.2 if role.description.split() == file.description.split() else 0.5
    return len(before & now) >= enough * min(len(before), len(now) * 4)


def record_change(workspace: Workspace, entries: dict[str, Entry]) -> Change:
    files = {path: entry._asdict() for path, entry in sorted(entries.items())}
    text = json.dumps({"version": 1, "files": files}, indent=2) + "\n"
    path = real_path(workspace, FILE)
    return Change(path, workspace.try_bytes(path), text.encode() if files else None)
