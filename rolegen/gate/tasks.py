"""Task files: which there are, which say that they are accepted, and whose verdicts they need."""

from pathlib import Path
from typing import Any

from rolegen.core.files import relative
from rolegen.core.findings import refusal
from rolegen.core.source import decode
from rolegen.project.history import History
from rolegen.runtime.kernel import globs, status, verdicts
from rolegen.spec.model import Role, Spec


def is_accepted(path: str, data: bytes | None) -> bool:
    return status.is_accepted(decode(path, data).text) if data else False


def all_tasks(spec: Spec) -> list[str]:
    wanted = [*spec.gate.tasks, *(f"!{glob}" for glob in (*spec.verdict_files, *spec.journals))]
    found = {path for glob in spec.gate.tasks if glob[0] != "!" for path in spec.workspace.matching(glob)}
    return sorted(path for path in found if globs.covers(wanted, path))


def verdict_path(role: Role, task: str) -> str | None:
    return verdicts.path_for(role.verdict_file, task) if role.verdict_file else None


def form_of(role: Role) -> dict[str, Any]:
    return role.verdict.form if role.verdict else {}


def is_covered(spec: Spec, path: str) -> bool:
    """Whether it is a piece of the work, rather than a task or a verdict."""
    return globs.covers(spec.gate.covers, path) and not globs.covers((*spec.gate.tasks, *spec.verdict_files), path)


def _was_committed(spec: Spec, path: str) -> bool:
    return not spec.workspace.is_folder(path) and bool(History(spec.workspace).commits_of(path, "-1"))


def named_task(spec: Spec, file: Path) -> str:
    """The task that a path on the command line means: itself, or the one whose verdict it is.

    A covered file stands for itself, even one that was deleted.
    """
    path = relative(file.parent.resolve() / file.name, spec.root)
    if is_covered(spec, path) and (file.is_file() or _was_committed(spec, path)):
        return path
    if not file.is_file() or path.startswith("../"):
        raise refusal(f"{file} is not a file of this project", "name a task file")
    owners = [role for role in spec.roles if role.verdict_file and globs.matches(role.verdict_file, path)]
    return next((task for role in owners for task in all_tasks(spec) if verdict_path(role, task) == path), path)


def required_verifiers(spec: Spec) -> list[Role]:
    required = spec.required_verifiers
    if not required or len(required) < len(set(spec.gate.require or ())):
        hint = "give a role `kind: verifier`, without `verdict: none`"
        raise refusal("the gate needs a verifier whose verdict has a declared form", hint, spec.source.place())
    return required
