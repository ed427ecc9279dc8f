"""The record of the files that `import` read. Render may take one over for as long as it is unchanged."""

import json
from pathlib import Path
from typing import NamedTuple

from rolegen.clients.base import Settings
from rolegen.clients.config import read_config, table
from rolegen.core.files import Change, real_path

FILE = ".rolegen/imported.json"


class Entry(NamedTuple):
    role: str
    client: str
    digest: str


def read_record(root: Path) -> dict[str, Entry]:
    """A damaged record grants nothing."""
    found = read_config(root, FILE, Settings())
    files = table(found[1], "files") if found else {}
    return {
        path: Entry(*(str(entry.get(key)) for key in Entry._fields))
        for path, entry in files.items()
        if isinstance(entry, dict) and ".." not in path.split("/") and not Path(path).is_absolute()
    }


def record_change(root: Path, entries: dict[str, Entry]) -> Change:
    files = {path: entry._asdict() for path, entry in sorted(entries.items())}
    text = json.dumps({"version": 1, "files": files}, indent=2) + "\n"
    path = real_path(root, FILE)
    old = (root / path).read_bytes() if (root / path).is_file() else None
    return Change(path, old, text.encode() if files else None)
