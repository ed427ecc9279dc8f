"""Find task files, read their status, and find the verifiers and verdict files that they need."""

from pathlib import Path
from typing import Any

from rolegen.core.files import relative
from rolegen.core.findings import refusal
from rolegen.core.source import decode
from rolegen.project.history import History
from rolegen.runtime.kernel import globs, status, verdicts
from rolegen.spec.model import Role, Spec


def is_accepted(path: str, data: bytes | None) -> bool:
    """Return whether a task file with this content is marked as accepted. `path` is used only in error messages."""
    return status.is_accepted(decode(path, data).text) if data else False


def all_tasks(spec: Spec) -> list[str]:
    """Return the files that `gate.tasks` matches, except verdicts and journals."""
    wanted = [*spec.gate.tasks, *(f"!{glob}" for glob in (*spec.verdict_files, *spec.journals))]
    found = {path for glob in spec.gate.tasks if glob[0] != "!" for path in spec.workspace.matching(glob)}
    return sorted(path for path in found if globs.covers(wanted, path))


def verdict_path(role: Role, task: str) -> str | None:
    """Return the path of the role's verdict on a task, or None if the role has no verdict file."""
    return verdicts.path_for(role.verdict_file, task) if role.verdict_file else None


def verdict_form(role: Role) -> dict[str, Any]:
    """Return the role's verdict format for `verdicts.parse`. It is empty if the role gives no verdict."""
    return role.verdict.form if role.verdict else {}


def is_covered(spec: Spec, path: str) -> bool:
    """Return whether `gate.covers` matches the path. Tasks and verdicts are never covered."""
    return globs.covers(spec.gate.covers, path) and not globs.covers((*spec.gate.tasks, *spec.verdict_files), path)


def _was_committed(spec: Spec, path: str) -> bool:
    return not spec.workspace.is_folder(path) and bool(History(spec.workspace).commits_of(path, "-1"))


def named_task(spec: Spec, file: Path) -> str:
    """Return the project path of the task or covered file that a command-line argument refers to.

    A verdict file refers to its task. Any other file refers to itself, and a covered file may be one that was deleted.
    """
    path = relative(file.parent.resolve() / file.name, spec.root)
    if is_covered(spec, path) and (file.is_file() or _was_committed(spec, path)):
        return path
    if not file.is_file() or path.startswith("../"):
        raise refusal(f"{file} is not a file of this project", "name a task file")
    for role in spec.roles:
        if role.verdict_file and globs.matches(role.verdict_file, path):
            for task in all_tasks(spec):
                if verdict_path(role, task) == path:
                    return task
    return path


def required_verifiers(spec: Spec) -> list[Role]:
    """Return the verifiers that must pass the work. Raises `Refusal` if there is none, or if one gives no verdict."""
    required = spec.required_verifiers
    if not required or len(required) < len(set(spec.gate.require or ())):
        hint = "give a role `kind: verifier`, without `verdict: none`"
        raise refusal("the gate needs a verifier that gives a verdict", hint, spec.source.place())
    return required
