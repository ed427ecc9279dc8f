"""Find a project's spec, without importing what reads it."""

from pathlib import Path

from rolegen.core.findings import refusal
from rolegen.core.workspace import Workspace
from rolegen.spec.model import SPEC_NAMES


def spec_in(workspace: Workspace) -> str | None:
    """Return the name of the spec at the workspace's root, if it has one."""
    found = [name for name in SPEC_NAMES if workspace.is_file(name)]
    if len(found) > 1:
        raise refusal(f"{workspace.root} has both {' and '.join(SPEC_NAMES)}", "merge them into one")
    return found[0] if found else None


def find_spec(start: Workspace) -> Path | None:
    """Return the nearest spec at or above `start`."""
    return next((folder.root / name for folder in start.ancestors() if (name := spec_in(folder))), None)
