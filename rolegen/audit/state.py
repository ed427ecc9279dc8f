"""Store the results of `audit --live` and `audit --ducks` for later audits, in the user's state folder.

There is one JSON file for each project and topic. A topic is a fixed text such as "live run of CLIENT". It is part
of the file's name, so if a topic's text changes, the stored results are no longer found.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from rolegen.core.digest import sha256
from rolegen.core.findings import check_format
from rolegen.guard.kernel import files

_FORMAT_VERSION = 1


def _file_path(root: Path, topic: str) -> str:
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    name = sha256(os.fsencode(f"{root}\0{topic}"))[:24]
    return str(folder / "rolegen" / f"{name}.json")


def load(root: Path, topic: str) -> dict[str, Any]:
    """Return what was saved for the project at `root`, or an empty dict."""
    path = _file_path(root, topic)
    data = files.load_json(path) or {}
    check_format(path, data.get("version"), _FORMAT_VERSION)
    return data


def save(root: Path, topic: str, data: dict[str, Any]) -> None:
    """Save `data` for the project at `root`.

    A write error is ignored. Its only effect is that the next audit has no result to compare with.
    """
    with suppress(OSError):
        files.save_json(_file_path(root, topic), {"version": _FORMAT_VERSION, **data})
