"""What earlier audits of this project saw on this machine. It is kept outside the project."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from rolegen.core.releases import check_format
from rolegen.runtime.kernel import files


def _file(root: Path, topic: str) -> str:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    name = hashlib.sha256(os.fsencode(f"{root}\0{topic}")).hexdigest()[:24]
    return str(state / "rolegen" / f"{name}.json")


def recall(root: Path, topic: str) -> dict[str, Any]:
    path = _file(root, topic)
    facts = files.load_json(path) or {}
    check_format(path, facts.get("version"), 1)
    return facts


def remember(root: Path, topic: str, facts: dict[str, Any]) -> None:
    """A home that cannot be written to costs the next audit its comparison, and no more."""
    with suppress(OSError):
        files.save_json(_file(root, topic), {"version": 1, **facts})
