"""`audit --ducks`: give the verifier sample work, using the user's own client and model.

There are two samples, each a folder laid out like the project. The verifier must fail `broken` and pass `clean`.
"""

import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from rolegen.agents import process
from rolegen.agents.runner import Agent, Runner, first_installed
from rolegen.agents.scratch import why_not_copied
from rolegen.audit import state
from rolegen.audit.model import Check, Verifier
from rolegen.core.findings import plural, refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.project.model import Project
from rolegen.render.templates import fill, templates_dir

_SAMPLES = ("broken", "clean")


class Sample(NamedTuple):
    name: str
    files: dict[str, Path]
    """Where to copy each file from, by its path in the project."""


def sample_work(project: Project, duck_dir: Path | None) -> list[Sample]:
    """Return the public files in `--duck-dir`, else those in the spec's `gate.ducks`, else the built-in samples."""
    configured = project.spec.gate.ducks if project.spec else None
    folder = duck_dir.resolve() if duck_dir else project.root / configured if configured else templates_dir() / "ducks"
    owner = Workspace(folder) if duck_dir else project.workspace
    samples = []
    for name in _SAMPLES:
        files = {path: folder / name / path for path in Workspace(folder / name).walk()}
        if duck_dir or configured:
            files = {path: file for path, file in files.items() if owner.is_public(str(file))}
        if not files:
            hint = "put a task and its work in each of `broken/` and `clean/`, laid out as in the project"
            raise refusal(f"{folder / name} contains no files, or only private ones", hint)
        samples.append(Sample(name, files))
    return samples


def _run_verifier(agent: Agent, verifier: Verifier, sample: Sample, timeout: float) -> tuple[process.Finished, str]:
    """Copy a sample into the agent's scratch copy, run the verifier, and return the process and the verdict's text.

    The verifier is not told whether the sample is the broken or the clean one.
    """
    root, paths = agent.root, list(sample.files)
    task = next((path for path in paths if path.endswith(".md")), paths[0])
    verdict_path = globs.fill(verifier.verdict.file, Path(task).stem) if verifier.verdict.file else None
    for path, file in sample.files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / path)
    if verdict_path:
        (root / verdict_path).unlink(missing_ok=True)
    finished = agent.ask(fill("duck.md.j2", task=task, paths=paths, verdict=verdict_path), timeout)
    if verdict_path is None:
        return finished, finished.out
    written = Workspace(root).try_read(verdict_path)
    return finished, written.text if written else ""


def _sample_check(project: Project, verifier: Verifier, client: Runner, sample: Sample, timeout: float) -> Check:
    """Check that the verifier gives the right verdict on one sample."""
    with client.agent(project, "role", verifier.file) as agent:
        finished, verdict = _run_verifier(agent, verifier, sample, timeout)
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


def _verifier_checks(project: Project, verifier: Verifier, samples: list[Sample], timeout: float) -> list[Check]:
    """Return one verifier's check for each sample. If both runs finish, save the result for the `record` check."""
    client = first_installed([verifier.client])
    why = why_not_copied(project, verifier.path) if verifier.file and verifier.file.loads else "its file does not load"
    if client is None or why:
        why = why if client else f"`{verifier.client}` cannot be run here"
        return [verifier.result(f"duck-{sample}", "unknown", why) for sample in _SAMPLES]
    checks = process.in_parallel(lambda sample: _sample_check(project, verifier, client, sample, timeout), samples)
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
    samples: list[Sample],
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
    return [check for verifier in chosen for check in _verifier_checks(project, verifier, samples, timeout)]
