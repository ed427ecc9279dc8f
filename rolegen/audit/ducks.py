"""Decoys: hand the verifier one broken and one clean piece of work, on the user's own client and model."""

import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from rolegen.audit import memory
from rolegen.audit.model import Check, Verifier
from rolegen.core.findings import plural, refusal
from rolegen.core.workspace import Workspace
from rolegen.live import process
from rolegen.live.scratch import commit_all, scratch_copy
from rolegen.live.stage import DRIVERS
from rolegen.project.model import Project
from rolegen.render.templates import fill, templates_dir
from rolegen.runtime.kernel import globs

_DUCKS = ("broken", "clean")


def duck_folder(project: Project, given: Path | None) -> Path:
    configured = project.spec.gate.ducks if project.spec else None
    folder = given or (project.root / configured if configured else templates_dir() / "ducks")
    for duck in _DUCKS:
        if not Workspace(folder).walk(duck):
            hint = "put a task and its work in each of `broken/` and `clean/`, laid out as in the project"
            raise refusal(f"{folder / duck} holds no file", hint)
    return folder


def _present(
    root: Path, verifier: Verifier, command: list[str], duck: Path, timeout: float
) -> tuple[process.Finished, str]:
    """Lay the duck into the copy and call the verifier, which never sees the duck's name. Returns its verdict."""
    paths = Workspace(duck).walk()
    task = next((path for path in paths if path.endswith(".md")), paths[0])
    own = globs.fill(verifier.verdict.file, Path(task).stem) if verifier.verdict.file else None
    commit_all(root)
    shutil.copytree(duck, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    if own:
        (root / own).unlink(missing_ok=True)
    done = process.run(command, root, None, timeout, fill("duck.md.j2", task=task, paths=paths, verdict=own))
    if own is None:
        return done, done.out
    written = Workspace(root).try_read(own)
    return done, written.text if written else ""


def _check(project: Project, verifier: Verifier, command: list[str], duck: Path, timeout: float) -> Check:
    with scratch_copy(project.root) as root:
        done, text = _present(root, verifier, command, duck, timeout)
    name, passed = f"duck-{duck.name}", verifier.outcome(text)
    if done.code != 0:
        hint = "log in to the client, or try a longer --timeout"
        return verifier.row(name, "unknown", f"the client did not finish: {done.trouble}", hint)
    if passed is None:
        return verifier.row(name, "fail", "it left no well-formed verdict", "tell it the verdict's exact form")
    detail = f"it {'passed' if passed else 'failed'} the {duck.name} work"
    if passed == (duck.name == "clean"):
        return verifier.row(name, "ok", detail)
    hint = "mend its prompt or its model, and trust none of its verdicts until it tells the two apart"
    return verifier.row(name, "fail", detail, hint)


def _duck_checks(project: Project, verifier: Verifier, folder: Path, timeout: float) -> list[Check]:
    program = process.locate(verifier.client) if verifier.client in DRIVERS else None
    if program is None or verifier.file is None or not verifier.file.loads:
        why = "its file does not load" if program else f"`{verifier.client}` cannot be run here"
        return [verifier.row(f"duck-{duck}", "unknown", why) for duck in _DUCKS]
    command = DRIVERS[verifier.client].role_command(program, verifier.file)
    checks = process.side_by_side(lambda duck: _check(project, verifier, command, folder / duck, timeout), _DUCKS)
    if all(check.status != "unknown" for check in checks):
        told_apart = all(check.status == "ok" for check in checks)
        facts = {"time": datetime.now(UTC).isoformat(), "told_apart": told_apart}
        memory.remember(project.root, f"ducks of {verifier.name}", facts)
    return checks


def one_client(verifiers: dict[str, list[Verifier]]) -> str:
    """To spare tokens, the ducks go to the first client that can be run here."""
    usable = [name for name in verifiers if name in DRIVERS and verifiers[name] and process.locate(name)]
    return (usable or list(verifiers))[0]


def try_ducks(
    project: Project, verifiers: dict[str, list[Verifier]], folder: Path, timeout: float, tell: Callable[[str], None]
) -> list[Check]:
    """Only the verifiers that the gate requires are tried."""
    required = project.spec.gate.require if project.spec else None
    chosen = [verifier for own in verifiers.values() for verifier in own if not required or verifier.name in required]
    tell(f"Ducks: {plural(len(_DUCKS) * len(chosen), 'run')} on your own {', '.join(verifiers)}. This spends tokens.")
    return [check for verifier in chosen for check in _duck_checks(project, verifier, folder, timeout)]
