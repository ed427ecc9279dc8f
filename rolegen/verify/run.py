"""Run the three layers in order, and save a record of the result."""

import hashlib
import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from rolegen.core.files import real_path
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import parse_yaml
from rolegen.live.process import in_parallel
from rolegen.live.scripted import REVIEWERS
from rolegen.render.starter import preset_text
from rolegen.render.templates import fill
from rolegen.spec.model import Spec, VerifySettings
from rolegen.verify import findings, providers
from rolegen.verify.findings import StepResult
from rolegen.verify.floor import run_floor
from rolegen.verify.review import Review, run_review

_RECORDS_FOLDER = ".rolegen/verify"
_PANEL_ROLES = ("reviewer", "tester", "security")


class Options(NamedTuple):
    """The command line's options."""

    floor_only: bool
    """Whether to run only layer 1."""
    peer: str | None
    """The value of `--peer-provider`."""
    timeout: float
    """The seconds allowed for one review."""
    consent: Callable[[str], bool]
    """Takes a command that the project's spec names, and returns whether the user allows it to run."""
    progress: Callable[[str], None]
    """Shows a progress message to the user."""


def _panel_reviews(workspace: Workspace, spec: Spec | None, client: str, lang: str) -> list[Review]:
    """Return the reviews of layer 3.

    Each uses the prompt and model of the spec's role of that name, or else the prompt in the `verify` preset.
    """
    preset_roles = parse_yaml(preset_text(workspace, "verify", lang)).plain()["roles"]
    spec_roles = {role.name: role for role in spec.roles} if spec else {}
    reviews = []
    for name in _PANEL_ROLES:
        role = spec_roles.get(name)
        model = role.models.get(client) if role else None
        prompt = role.prompt.text if role else preset_roles[name]["prompt"]
        reviews.append(Review(3, name, providers.client_provider(client, model, "read-only"), prompt))
    return reviews


def _run_model_layers(
    workspace: Workspace, spec: Spec | None, artifacts: list[Source], options: Options
) -> list[StepResult]:
    """Run layer 2 and then layer 3. A layer fails if there is no client or command to run it."""
    lang = spec.lang if spec else "en"
    project_settings = spec.verify if spec else VerifySettings()
    user_settings = providers.user_settings()
    author = providers.author_client(workspace.root, project_settings, user_settings)
    peer = providers.choose_peer(options.peer, project_settings, user_settings, author, options.consent)
    peer_reviews = [Review(2, "peer", peer, fill(f"{lang}/adversary.md.j2"))] if peer else []
    panel_reviews = []
    if available := providers.installed():
        panel_client = author if author in available else available[0]
        panel_reviews = _panel_reviews(workspace, spec, panel_client, lang)

    steps = []
    for layer, name, reviews in ((2, "peer", peer_reviews), (3, "panel", panel_reviews)):
        if not reviews:
            steps.append(StepResult(layer, name, "failed", f"neither {' nor '.join(REVIEWERS)} is on PATH"))
            continue
        options.progress(f"Layer {layer}: asking {reviews[0].provider.name}. This spends tokens.")
        steps += in_parallel(lambda review: run_review(workspace, review, artifacts, lang, options.timeout), reviews)
    return steps


def verify(workspace: Workspace, spec: Spec | None, artifacts: list[Source], options: Options) -> dict[str, Any]:
    """Check the artifacts, save a record, and return the report as it appears in the JSON output."""
    steps = run_floor(workspace, artifacts)
    is_blocked = any(finding.severity == "high" for step in steps for finding in step.findings)
    if options.floor_only or is_blocked:
        why = "--floor-only" if options.floor_only else "layer 1 has a finding of high severity"
        steps += [StepResult(2, "peer", "skipped", why), StepResult(3, "panel", "skipped", why)]
    else:
        steps += _run_model_layers(workspace, spec, artifacts, options)
    merged = findings.merge(finding for step in steps for finding in step.findings)
    report = {
        "verdict": findings.verdict(merged, steps),
        "artifacts": {source.path: hashlib.sha256(source.text.encode()).hexdigest() for source in artifacts},
        "layers": [_without_findings(step) for step in steps],
        "findings": [finding._asdict() for finding in merged],
    }
    return {**report, "record": _save_record(workspace, report)}


def _without_findings(step: StepResult) -> dict[str, Any]:
    return {key: value for key, value in step._asdict().items() if key != "findings"}


def _save_record(workspace: Workspace, report: dict[str, Any]) -> str:
    """Write the report to a new read-only file, and return its path. An existing record is never overwritten."""
    now = datetime.now(UTC)
    path = f"{real_path(workspace, _RECORDS_FOLDER)}/{now:%Y%m%dT%H%M%S}-{os.urandom(4).hex()}.json"
    (workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
    record = {"version": 1, "time": now.isoformat(timespec="seconds"), **report}
    descriptor = os.open(workspace.root / path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444)
    with open(descriptor, "w", encoding="utf-8") as stream:
        stream.write(json.dumps(record, indent=1) + "\n")
    return path
