"""Run the audit: the checks that only read files, then those on the real clients if they were asked for."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rolegen.audit import called, gate, model, verdicts
from rolegen.audit.activity import Activity
from rolegen.audit.answer import answer_for, missing_verifiers
from rolegen.audit.model import EVERY_CLIENT, Audit, Check
from rolegen.audit.static import StaticChecks
from rolegen.core.findings import plural, refusal
from rolegen.core.workspace import PublicWorkspace
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.store import FOLDER, Store
from rolegen.project.discover import discover
from rolegen.project.model import Project

_LIVE_TIMEOUT_SECONDS = 90
_MODEL_TIMEOUT_SECONDS = 600


class Routing(NamedTuple):
    """The command line's options for `--routing`."""

    runs: int
    requests: list[str]
    expected: str | None


class Options(NamedTuple):
    """The command line's options."""

    targets: list[str]
    """The clients to audit. If empty, all of the project's clients."""
    since: str | None = None
    """The commit after which changes to covered files need a verdict."""
    live: bool = False
    ducks: bool = False
    duck_dir: Path | None = None
    routing: Routing | None = None
    timeout: float | None = None
    progress: Callable[[str], None] = lambda message: None


def audit(project: Project, options: Options) -> Audit:
    """Run every check that the options ask for. Raises `Refusal` if there is no client to audit."""
    by_client = {client: model.verifiers_on(project, client) for client in options.targets or model.clients_in(project)}
    if not by_client:
        raise refusal("found no role to audit", "run it in a project with roles, or start one with `rolegen init`")
    model_timeout = options.timeout or _MODEL_TIMEOUT_SECONDS
    on_real_clients: list[Check] = []
    if options.routing:
        from rolegen.audit.routing import routing_checks

        on_real_clients = routing_checks(project, options.targets, *options.routing, model_timeout, options.progress)
        if not (options.live or options.ducks):
            roles = dict.fromkeys(check.role for check in on_real_clients)
            return Audit([answer_for(role, on_real_clients) for role in roles if role], on_real_clients)

    all_verifiers = [verifier for verifiers in by_client.values() for verifier in verifiers]
    static, activity = StaticChecks(project, all_verifiers), Activity(project, all_verifiers)
    checks = [check for client, verifiers in by_client.items() for check in static.checks(client, verifiers)]
    for client, verifiers in by_client.items():
        checks += called.called_checks(activity, static, client, verifiers)
    if project.spec:
        checks += gate.gate_checks(project.spec, project.history, options.since)
    if project.workspace.is_folder(FOLDER):
        checks.append(_factcheck_check(project))
    if options.live:
        from rolegen.audit.live import live_checks

        on_real_clients += live_checks(project, by_client, options.timeout or _LIVE_TIMEOUT_SECONDS, options.progress)
    if options.ducks:
        from rolegen.audit import ducks

        samples = ducks.sample_work(project, options.duck_dir)
        chosen = {client: by_client[client] for client in options.targets or [ducks.default_client(by_client)]}
        on_real_clients += ducks.sample_work_checks(project, chosen, samples, model_timeout, options.progress)
    # These run last, because the `record` check reads the result that the sample work has just saved.
    checks += verdicts.verdict_checks(activity)
    if reason := project.history.incomplete_reason:
        hint = "fetch all of it: `git fetch --unshallow`, or `fetch-depth: 0`" if project.history.is_shallow else ""
        checks.append(Check("history", EVERY_CLIENT, None, "unknown", reason, hint))
    checks += on_real_clients

    answers = missing_verifiers(checks)
    for verifier in activity.verifiers:
        receipts = called.evidence(activity, verifier) if activity.receipts.of_role(verifier.name) else None
        answer = answer_for(verifier.name, checks, receipts)
        answers.append(answer._replace(required=model.is_required(project, verifier)))
    return Audit(answers, checks, activity.weeks(), list(project.spec.shared.values()) if project.spec else ())


def _factcheck_check(project: Project) -> Check:
    # The audit also reads private files, and factcheck does not.
    due = Readings(discover([], PublicWorkspace(project.workspace))[0]).due(Store(project.workspace))
    if not due:
        return Check("factcheck", EVERY_CLIENT, None, "ok", "no role has changed since its fact check")
    detail = f"{plural(len(due), 'role')} due for a fact check: {', '.join(due)}"
    return Check("factcheck", EVERY_CLIENT, None, "unknown", detail, "run `rolegen factcheck`", {"due": due})
