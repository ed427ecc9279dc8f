"""Run the three layers in order, and record the run."""

import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from rolegen.core.files import real_path
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import parse_yaml
from rolegen.live.process import side_by_side
from rolegen.live.stage import REVIEWERS
from rolegen.render.starter import preset_text
from rolegen.render.templates import fill
from rolegen.runtime.kernel import digests
from rolegen.spec.model import Spec, VerifySettings
from rolegen.verify import findings, providers
from rolegen.verify.findings import Layer
from rolegen.verify.floor import floor
from rolegen.verify.review import Review, ask

LOG = ".rolegen/verify"
_PANEL = ("reviewer", "tester", "security")


class Options(NamedTuple):
    floor_only: bool
    peer: str | None
    timeout: float
    consent: Callable[[str], bool]
    tell: Callable[[str], None]


def _panel(workspace: Workspace, spec: Spec | None, client: str, lang: str) -> list[Review]:
    """The spec's own roles of these names, with their models; failing that, the preset's."""
    preset = parse_yaml(preset_text(workspace, "verify", lang)).plain()["roles"]
    own = {role.name: role for role in spec.roles} if spec else {}
    return [
        Review(
            3,
            name,
            providers.client(client, own[name].models.get(client) if name in own else None, "read-only"),
            own[name].prompt.text if name in own else preset[name]["prompt"],
        )
        for name in _PANEL
    ]


def _model_layers(workspace: Workspace, spec: Spec | None, artifacts: list[Source], options: Options) -> list[Layer]:
    lang = spec.lang if spec else "en"
    project = spec.verify if spec else VerifySettings()
    user = providers.user_settings()
    author = providers.author_client(workspace.root, project, user)
    peer = providers.choose_peer(options.peer, project, user, author, options.consent)
    available = sorted(providers.installed(), key=lambda name: name != author)
    rounds = {
        2: [Review(2, "peer", peer, fill(f"{lang}/adversary.md.j2"))] if peer else [],
        3: _panel(workspace, spec, available[0], lang) if available else [],
    }
    layers = []
    for number, reviews in rounds.items():
        if not reviews:
            layers.append(
                Layer(
                    number,
                    "peer" if number == 2 else "panel",
                    "failed",
                    f"neither {' nor '.join(REVIEWERS)} is on PATH",
                )
            )
            continue
        options.tell(f"Layer {number}: asking {reviews[0].provider.name}. This spends tokens.")
        layers += side_by_side(lambda review: ask(workspace, review, artifacts, lang, options.timeout), reviews)
    return layers


def verify(workspace: Workspace, spec: Spec | None, artifacts: list[Source], options: Options) -> dict[str, Any]:
    layers = floor(workspace, artifacts)
    is_blocked = any(fault.severity == "high" for layer in layers for fault in layer.faults)
    if options.floor_only or is_blocked:
        why = "--floor-only" if options.floor_only else "the floor has a high finding"
        layers += [Layer(2, "peer", "skipped", why), Layer(3, "panel", "skipped", why)]
    else:
        layers += _model_layers(workspace, spec, artifacts, options)
    faults = findings.merge(fault for layer in layers for fault in layer.faults)
    report = {
        "verdict": findings.verdict(faults, layers),
        "artifacts": {source.path: digests.digest(source.text.encode()) for source in artifacts},
        "layers": [{key: value for key, value in layer._asdict().items() if key != "faults"} for layer in layers],
        "findings": [fault._asdict() for fault in faults],
    }
    return {**report, "record": _record(workspace, report)}


def _record(workspace: Workspace, report: dict[str, Any]) -> str:
    """The log is a folder that only gains files, each created read-only."""
    now = datetime.now(UTC)
    path = f"{real_path(workspace, LOG)}/{now:%Y%m%dT%H%M%S}-{os.urandom(4).hex()}.json"
    (workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
    with open(
        os.open(workspace.root / path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444), "w", encoding="utf-8"
    ) as stream:
        stream.write(json.dumps({"version": 1, "time": now.isoformat(timespec="seconds"), **report}, indent=1) + "\n")
    return path
