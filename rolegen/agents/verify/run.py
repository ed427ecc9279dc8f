"""Run the three layers in order, and save a record of the result."""

import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from rolegen.agents.process import in_parallel
from rolegen.agents.runner import Runner
from rolegen.agents.verify import findings
from rolegen.agents.verify.findings import StepResult
from rolegen.agents.verify.floor import run_floor
from rolegen.agents.verify.review import Review, choose_reviewers, read_review
from rolegen.core.digest import sha256
from rolegen.core.files import real_path
from rolegen.core.findings import Place, refusal
from rolegen.core.source import Source
from rolegen.core.workspace import WHY_PRIVATE, Workspace
from rolegen.core.yamltree import parse_yaml
from rolegen.project.model import Project
from rolegen.render.starter import preset_text
from rolegen.render.templates import fill

_RECORDS_FOLDER = ".rolegen/verify"
_PANEL_ROLES = ("reviewer", "tester", "security")
_NO_CLIENT = "no client that you chose is installed; name one with --peer-provider, or as `author` in your config"


class Options(NamedTuple):
    floor_only: bool
    peer_provider: str
    allow_project_command: bool
    timeout: float
    confirm: Callable[[str], bool]
    """Asks the user a question. The answer is no if there is no terminal."""
    progress: Callable[[str], None]


def _panel_reviews(project: Project, client: str, lang: str) -> list[Review]:
    """Return the reviews of layer 3: the spec's roles of those names if they are public, or else the preset's."""
    workspace = project.workspace
    preset_roles = parse_yaml(preset_text(workspace, "verify", lang)).plain()["roles"]
    reviews = {name: Review(3, name, None, preset_roles[name]["prompt"]) for name in _PANEL_ROLES}
    for role in project.spec.roles if project.spec else ():
        if role.name in reviews and all(workspace.is_public(source.path) for source in role.prompt.sources):
            prompt = role.prompts.get(client) or next(iter(role.prompts.values()), role.prompt)
            reviews[role.name] = Review(3, role.name, role.models.get(client), prompt.text)
    return list(reviews.values())


def _run_model_layers(project: Project, artifacts: list[Source], options: Options) -> list[StepResult]:
    """Run layer 2 and then layer 3. A layer fails if there is no client or command to run it."""
    for artifact in artifacts:
        if not project.workspace.is_public(artifact.path):
            hint = "copy it to a folder of the repository that git does not ignore, or pass --floor-only"
            raise refusal(f"this file is not sent to a model: {WHY_PRIVATE}", hint, Place(artifact.path))
    lang = project.spec.lang if project.spec else "en"
    peer, panel = choose_reviewers(project, options.peer_provider, options.allow_project_command, options.confirm)

    def run_layer(runner: Runner, reason: str, reviews: list[Review]) -> list[StepResult]:
        def run_review(review: Review) -> StepResult:
            prompt = fill(f"{lang}/review.md.j2", brief=review.brief.strip(), artifacts=artifacts, layer=review.layer)
            step = read_review(project.workspace, review, artifacts, reader.ask(prompt, options.timeout, review.model))
            name = f"{runner.name}:{review.model}" if review.model else runner.name
            return step._replace(detail=f"{name}, {reason}" + (f": {step.detail}" if step.detail else ""))

        options.progress(f"Layer {reviews[0].layer}: asking {runner.name}. This spends tokens.")
        with runner.agent(project, "read") as reader:
            return in_parallel(run_review, reviews)

    steps = [StepResult(2, "peer", "failed", _NO_CLIENT)]
    if peer:
        steps = run_layer(peer.runner, peer.reason, [Review(2, "peer", peer.model, fill(f"{lang}/adversary.md.j2"))])
    if panel:
        return steps + run_layer(panel, "read-only", _panel_reviews(project, panel.name, lang))
    return [*steps, StepResult(3, "panel", "failed", _NO_CLIENT)]


def verify(project: Project, artifacts: list[Source], options: Options) -> dict[str, Any]:
    """Check the artifacts, save a record, and return the report as it appears in the JSON output."""
    steps = run_floor(project.workspace, artifacts)
    is_blocked = any(finding.severity == "high" for step in steps for finding in step.findings)
    if options.floor_only or is_blocked:
        why = "--floor-only" if options.floor_only else "layer 1 has a finding of high severity"
        steps += [StepResult(2, "peer", "skipped", why), StepResult(3, "panel", "skipped", why)]
    else:
        steps += _run_model_layers(project, artifacts, options)
    merged = findings.merge(finding for step in steps for finding in step.findings)
    report = {
        "verdict": findings.verdict(merged, steps),
        "artifacts": {source.path: sha256(source.text.encode()) for source in artifacts},
        "layers": [{key: value for key, value in step._asdict().items() if key != "findings"} for step in steps],
        "findings": [finding._asdict() for finding in merged],
    }
    return {**report, "record": _save_record(project.workspace, report)}


def _save_record(workspace: Workspace, report: dict[str, Any]) -> str:
    """Write the report to a new read-only file, and return its path. An existing record is never overwritten."""
    now = datetime.now(UTC)
    path = f"{real_path(workspace, _RECORDS_FOLDER)}/{now:%Y%m%dT%H%M%S}-{os.urandom(4).hex()}.json"
    (workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
    (workspace.root / path).with_name(".gitignore").write_text("*\n")  # A record may name and quote private files.
    record = {"version": 1, "time": now.isoformat(timespec="seconds"), **report}
    descriptor = os.open(workspace.root / path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444)
    with open(descriptor, "w", encoding="utf-8") as stream:
        stream.write(json.dumps(record, indent=1) + "\n")
    return path
