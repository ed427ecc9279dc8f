"""Turn the paths on the command line into the tasks and covered files that they mean."""

from typing import NamedTuple

from rolegen.core.findings import refusal
from rolegen.gate.model import Gate
from rolegen.gate.tasks import Tasks
from rolegen.guard.kernel.contents import Entries


class Selection(NamedTuple):
    files: list[str]
    """The covered files that were named, and the changed ones inside `groups`."""
    groups: list[str]
    """The folders and globs."""
    tasks: list[str]
    """The other files. A verdict file is replaced by its task."""


def select(gate: Gate, paths: list[str]) -> Selection:
    """Raises `Refusal` for a path that does not exist, and never did."""
    tasks, found = Tasks(gate), Selection([], [], [])
    for path in dict.fromkeys(paths):
        is_file = path in gate.tree.files or gate.workspace.is_file(path)
        if not is_file and (gate.workspace.is_folder(path) or "*" in path or _was_folder(gate, path)):
            found.groups.append(path)
        elif gate.is_covered(path) and (is_file or gate.history.commits_of(path, "-1")):
            found.files.append(path)
        elif is_file:
            found.tasks.append(tasks.task_of(path))
        else:
            raise refusal(f"{path} is not a file of this project", "name a task, or a file that `gate.covers` matches")
    if found.groups:
        groups = Entries(found.groups)
        found.files.extend(sorted(set(filter(groups.containing, gate.changed_files)).difference(found.files)))
    return found


def _was_folder(gate: Gate, path: str) -> bool:
    return any(file.startswith(f"{path}/") for file in gate.changed_files)
