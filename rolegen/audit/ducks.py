"""`audit --ducks`: give the verifier sample work, using the user's own client and model.

There are two samples, each a folder laid out like the project. The verifier must fail `broken` and pass `clean`.
"""

import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from rolegen.audit import state
from rolegen.audit.model import Check, Verifier
from rolegen.clients.driver import Command
from rolegen.core.findings import plural, refusal
from rolegen.core.workspace import Workspace
from rolegen.live import process
from rolegen.live.own_client import OwnClient, first_installed
from rolegen.live.scratch import commit_all, scratch_copy
from rolegen.project.model import Project
from rolegen.render.templates import fill, templates_dir
from rolegen.runtime.kernel import globs

_SAMPLES = ("broken", "clean")


def samples_folder(project: Project, duck_dir: Path | None) -> Path:
    """Return the folder with the sample work: `--duck-dir`, else the spec's `gate.ducks`, else the built-in one."""
    configured = project.spec.gate.ducks if project.spec else None
    folder = duck_dir or (project.root / configured if configured else templates_dir() / "ducks")
    for sample in _SAMPLES:
        if not Workspace(folder).walk(sample):
            hint = "put a task and its work in each of `broken/` and `clean/`, laid out as in the project"
            raise refusal(f"{folder / sample} contains no files", hint)
    return folder


def _run_verifier(
    root: Path, verifier: Verifier, client: OwnClient, sample: Path, timeout: float
) -> tuple[process.Finished, str]:
    """Copy a sample into the scratch copy at `root`, run the verifier, and return the process and the verdict's text.

    The verifier is not told whether the sample is the broken or the clean one.
    """
    paths = Workspace(sample).walk()
    task = next((path for path in paths if path.endswith(".md")), paths[0])
    verdict_path = globs.fill(verifier.verdict.file, Path(task).stem) if verifier.verdict.file else None
    commit_all(root)
    shutil.copytree(sample, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    if verdict_path:
        (root / verdict_path).unlink(missing_ok=True)
    prompt = fill("duck.md.j2", task=task, paths=paths, verdict=verdict_path)
    assert verifier.file
    finished = client.run(Command(client.driver.role_command(client.program, verifier.file)), root, prompt, timeout)
    if verdict_path is None:
        return finished, finished.out
    written = Workspace(root).try_read(verdict_path)
    return finished, written.text if written else ""


def _sample_check(project: Project, verifier: Verifier, client: OwnClient, sample: Path, timeout: float) -> Check:
    """Check that the verifier gives the right verdict on one sample."""
    with scratch_copy(project.root) as root:
        finished, verdict = _run_verifier(root, verifier, client, sample, timeout)
    name = f"duck-{sample.name}"
    if finished.code != 0:
        hint = "log in to the client, or try a longer --timeout"
        return verifier.result(name, "unknown", f"the client did not finish: {finished.failure_reason}", hint)
    passed = verifier.is_pass(verdict)
    if passed is None:
        return verifier.result(name, "fail", "it gave no well-formed verdict", "tell it the verdict's exact format")
    detail = f"it {'passed' if passed else 'failed'} the {sample.name} work"
    should_pass = sample.name == "clean"
    if passed == should_pass:
        return verifier.result(name, "ok", detail)
    hint = "fix its prompt or change its model; do not trust its verdicts until it gets both samples right"
    return verifier.result(name, "fail", detail, hint)


def _verifier_checks(project: Project, verifier: Verifier, folder: Path, timeout: float) -> list[Check]:
    """Return one verifier's check for each sample. If both runs finish, save the result for the `record` check."""
    client = first_installed([verifier.client])
    if client is None or verifier.file is None or not verifier.file.loads:
        why = "its file does not load" if client else f"`{verifier.client}` cannot be run here"
        return [verifier.result(f"duck-{sample}", "unknown", why) for sample in _SAMPLES]
    checks = process.in_parallel(
        lambda sample: _sample_check(project, verifier, client, folder / sample, timeout), _SAMPLES
    )
    if all(check.status != "unknown" for check in checks):
        both_right = all(check.status == "ok" for check in checks)
        result = {"time": datetime.now(UTC).isoformat(), "told_apart": both_right}
        state.save(project.root, f"ducks of {verifier.name}", result)
    return checks


def default_client(verifiers: dict[str, list[Verifier]]) -> str:
    """Return the first installed client that has a verifier, or else the first client.

    Only one client is used by default, to save tokens.
    """
    client = first_installed(name for name in verifiers if verifiers[name])
    return client.name if client else next(iter(verifiers))


def sample_work_checks(
    project: Project,
    verifiers: dict[str, list[Verifier]],
    folder: Path,
    timeout: float,
    progress: Callable[[str], None],
) -> list[Check]:
    """Return the checks of the verifiers that `gate.require` names, or of all of them if it is not set.

    `verifiers` maps each client's name to its verifiers.
    """
    required = project.spec.gate.require if project.spec else None
    chosen = [verifier for on_client in verifiers.values() for verifier in on_client]
    if required:
        chosen = [verifier for verifier in chosen if verifier.name in required]
    runs = plural(len(_SAMPLES) * len(chosen), "run")
    progress(f"Sample work: {runs} on your own {', '.join(verifiers)}. This spends tokens.")
    return [check for verifier in chosen for check in _verifier_checks(project, verifier, folder, timeout)]
