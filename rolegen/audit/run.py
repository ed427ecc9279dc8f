"""Run the audit: the checks that only read files, then those on the real clients if they were asked for."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rolegen.audit import called, factcheck, gate, model, verdicts
from rolegen.audit.activity import Activity, Week
from rolegen.audit.model import Check
from rolegen.audit.static import StaticChecks
from rolegen.core.findings import refusal
from rolegen.project.model import Project

if TYPE_CHECKING:
    from rolegen.audit.routing import Plan

_LIVE_TIMEOUT_SECONDS = 90
_SAMPLE_WORK_TIMEOUT_SECONDS = 600


class Options(NamedTuple):
    """The command line's options."""

    targets: list[str]
    """The clients to audit. If empty, all of the project's clients."""
    live: bool
    """Whether to run the real clients against a scripted model."""
    ducks: bool
    """Whether to give the verifiers sample work."""
    duck_dir: Path | None
    """A folder with the user's own sample work. Setting it implies `ducks`."""
    timeout: float | None
    """The seconds allowed for one run of a client, or None for the default."""
    progress: Callable[[str], None]
    """Shows a progress message to the user."""
    since: str | None = None
    """The commit after which changes to covered files need a verdict."""
    routing: "Plan | None" = None
    """What to try with `--routing`."""


class Audit(NamedTuple):
    """The result of an audit."""

    checks: list[Check]
    weeks: list[Week]


def audit(project: Project, options: Options) -> Audit:
    """Run every check that the options ask for. Raises `Refusal` if there is no client to audit."""
    clients = options.targets or model.clients_in(project)
    by_client = {client: model.verifiers_on(project, client) for client in clients}
    if not by_client:
        raise refusal("found no role to audit", "run it in a project with roles, or start one with `rolegen init`")
    routing_results: list[Check] = []
    if options.routing:
        from rolegen.audit.routing import routing_checks

        timeout = options.timeout or _SAMPLE_WORK_TIMEOUT_SECONDS
        routing_results = routing_checks(project, options.targets, options.routing, timeout, options.progress)
        if not (options.live or options.ducks or options.duck_dir):
            return Audit(routing_results, [])
    static = StaticChecks(project)
    checks: list[Check] = []
    for client, verifiers in by_client.items():
        checks += static.checks(client, verifiers)
    activity = Activity(project, [verifier for verifiers in by_client.values() for verifier in verifiers])
    for client, verifiers in by_client.items():
        checks += called.called_checks(activity, static, client, verifiers)
    if project.spec:
        checks += gate.gate_checks(project.spec, project.history, options.since)
    checks += factcheck.factcheck_checks(project)

    real_client_checks: list[Check] = []
    if options.live:
        from rolegen.audit.live import live_checks

        timeout = options.timeout or _LIVE_TIMEOUT_SECONDS
        real_client_checks += live_checks(project, by_client, timeout, options.progress)
    if options.ducks or options.duck_dir:
        from rolegen.audit import ducks

        samples = ducks.sample_work(project, options.duck_dir)
        chosen = {client: by_client[client] for client in options.targets or [ducks.default_client(by_client)]}
        timeout = options.timeout or _SAMPLE_WORK_TIMEOUT_SECONDS
        real_client_checks += ducks.sample_work_checks(project, chosen, samples, timeout, options.progress)

    # These run last, because the `record` check reads the result that the sample work has just saved.
    checks += verdicts.verdict_checks(activity)
    return Audit(checks + real_client_checks + routing_results, activity.weeks())
