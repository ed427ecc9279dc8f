"""Task files: which there are, which say that they are accepted, and whose verdicts they need."""

from pathlib import Path

from rolegen.core import tree
from rolegen.core.files import relative
from rolegen.core.findings import refusal
from rolegen.core.source import decode
from rolegen.runtime.kernel import globs, verdicts
from rolegen.spec.model import Role, Spec


def is_accepted(path: str, data: bytes | None) -> bool:
    status = verdicts.status_line(decode(path, data).lines) if data else None
    return status is not None and status[1] in verdicts.ACCEPTED


def all_tasks(spec: Spec) -> list[str]:
    wanted = [*spec.gate.tasks, *(f"!{glob}" for glob in spec.verdict_files)]
    found = {path for glob in spec.gate.tasks if glob[0] != "!" for path in tree.matching(spec.root, glob)}
    return sorted(path for path in found if globs.covers(wanted, path))


def verdict_path(role: Role, task: str) -> str | None:
    return globs.fill(role.verdict_file, Path(task).stem) if role.verdict_file else None


def named_task(spec: Spec, file: Path) -> str:
    """The task that a path on the command line means: itself, or the one whose verdict it is."""
    path = relative(file.parent.resolve() / file.name, spec.root)
    if not file.is_file() or path.startswith("../"):
        raise refusal(f"{file} is not a file of this project", "name a task file")
    owners = [role for role in spec.roles if role.verdict_file and globs.matches(role.verdict_file, path)]
    return next((task for role in owners for task in all_tasks(spec) if verdict_path(role, task) == path), path)


def required_verifiers(spec: Spec) -> list[Role]:
    verifiers = [role for role in spec.roles if role.verdict]
    if spec.gate.require:
        required = [role for role in verifiers if role.name in spec.gate.require]
    else:
        required = [role for role in verifiers if role.verdict_file] or verifiers
    if not required or len(required) < len(set(spec.gate.require or ())):
        hint = "give a role `kind: verifier`, without `verdict: none`"
        raise refusal("the gate needs a verifier whose verdict has a declared form", hint, spec.source.place())
    return required
