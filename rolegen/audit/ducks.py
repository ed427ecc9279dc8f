"""Decoys: hand the verifier one broken and one clean piece of work, on the user's own client and model."""

import os
import re
import shutil
from pathlib import Path

from rolegen.audit.model import Check, Verifier
from rolegen.core import tree
from rolegen.core.findings import refusal
from rolegen.core.templates import fill, templates_dir
from rolegen.guard import globs, verdicts
from rolegen.guard.git import git
from rolegen.lint.project import Project
from rolegen.live import process
from rolegen.live.scratch import scratch_copy
from rolegen.live.stage import DRIVERS

_DUCKS = ("broken", "clean")


def duck_folder(project: Project, given: Path | None) -> Path:
    configured = project.spec.gate.ducks if project.spec else None
    folder = given or (project.root / configured if configured else templates_dir() / "ducks")
    for duck in _DUCKS:
        if not tree.walk(folder, duck):
            hint = "put a task and its work in each of `broken/` and `clean/`, laid out as in the project"
            raise refusal(f"{folder / duck} holds no file", hint)
    return folder


def _outcome(verifier: Verifier, text: str) -> bool | None:
    """Whether the verdict passes. A hand-written verifier has no declared form, so the usual words are read."""
    form = verifier.verdict
    verdict = verdicts.parse(text.strip(), {"key": form.key, "pass": form.passing, "fail": form.failing})
    if verdict.value or (verifier.declared and verifier.declared.verdict):
        return verdict.passed if verdict.value else None
    words = set(re.findall(r"\b(PASS|APPROVE|ACCEPT|FAIL|REJECT|REVISE)(?:E?D)?\b", text.strip().partition("\n")[0]))
    return words <= {"PASS", "APPROVE", "ACCEPT"} if len(words) == 1 else None


def _try(project: Project, verifier: Verifier, program: str, folder: Path, timeout: float) -> bool | str:
    """Whether the verifier passed the work in `folder`; or why that is not known. The folder's name is never shown."""
    paths = tree.walk(folder)
    task = next((path for path in paths if path.endswith(".md")), paths[0])
    own = globs.fill(verifier.verdict.file, Path(task).stem) if verifier.verdict.file else None
    with scratch_copy(project.root) as root:
        git(root, "add", "-A")  # so that the duck is all that has changed
        git(
            root,
            "-c",
            "user.name=rolegen",
            "-c",
            "user.email=",
            "-c",
            "commit.gpgsign=false",
            "commit",
            "-qnm",
            "Start",
        )
        shutil.copytree(folder, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
        if own:
            (root / own).unlink(missing_ok=True)
        prompt = fill("duck.md.j2", task=task, paths=paths, verdict=own)
        assert verifier.file
        done = process.run(DRIVERS[verifier.client].role_command(program, verifier.file), root, None, timeout, prompt)
        if done.code != 0:
            return f"the client did not finish: {done.trouble}"
        text = done.out if not own else (root / own).read_text("utf-8", "replace") if (root / own).is_file() else ""
    passed = _outcome(verifier, text)
    return "" if passed is None else passed


def duck_checks(project: Project, verifier: Verifier, folder: Path, timeout: float) -> list[Check]:
    program = shutil.which(verifier.client) if verifier.client in DRIVERS else None
    if program is None or verifier.file is None or not verifier.file.loads:
        why = "its file does not load" if program else f"`{verifier.client}` cannot be run here"
        return [verifier.row(f"duck-{duck}", "unknown", why) for duck in _DUCKS]
    full = os.path.abspath(program)
    results = process.side_by_side(lambda duck: _try(project, verifier, full, folder / duck, timeout), _DUCKS)
    rows = []
    for duck, result in zip(_DUCKS, results, strict=True):
        name = f"duck-{duck}"
        if result == "":
            rows.append(
                verifier.row(name, "fail", "it left no well-formed verdict", "tell it the verdict's exact form")
            )
        elif isinstance(result, str):
            rows.append(verifier.row(name, "unknown", result, "log in to the client, or try a longer --timeout"))
        else:
            detail = f"it {'passed' if result else 'failed'} the {duck} work"
            hint = "mend its prompt or its model, and trust none of its verdicts until it tells the two apart"
            is_right = result == (duck == "clean")
            rows.append(verifier.row(name, "ok", detail) if is_right else verifier.row(name, "fail", detail, hint))
    return rows
