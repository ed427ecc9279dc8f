"""Run the audit: the checks on disk, and those on the real clients that were asked for."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rolegen.audit import called, closed, model, record
from rolegen.audit.activity import Activity, Week
from rolegen.audit.model import Check
from rolegen.audit.static import StaticChecks
from rolegen.core.findings import refusal
from rolegen.project.model import Project

_LIVE_TIMEOUT = 90
_DUCK_TIMEOUT = 600


class Options(NamedTuple):
    """`targets` is empty for all of the project's clients. `tell` reports progress."""

    targets: list[str]
    live: bool
    ducks: bool
    duck_dir: Path | None
    timeout: float | None
    tell: Callable[[str], None]
    since: str | None = None


class Audit(NamedTuple):
    checks: list[Check]
    weeks: list[Week]


def audit(project: Project, options: Options) -> Audit:
    verifiers = {name: model.verifiers_on(project, name) for name in options.targets or model.clients_in(project)}
    if not verifiers:
        raise refusal("found no role to audit", "run it in a project with roles, or start one with `rolegen init`")
    on_disk = StaticChecks(project)
    checks = [check for name, own in verifiers.items() for check in on_disk.checks(name, own)]
    activity = Activity(project, [verifier for own in verifiers.values() for verifier in own])
    for name, own in verifiers.items():
        checks += called.called_checks(activity, on_disk, name, own)
    if project.spec:
        checks += closed.gate_checks(project.spec, project.history, options.since)
    observed: list[Check] = []
    if options.live:
        from rolegen.audit.live import watch_clients

        observed += watch_clients(project, verifiers, options.timeout or _LIVE_TIMEOUT, options.tell)
    if options.ducks or options.duck_dir:
        from rolegen.audit import ducks

        folder = ducks.duck_folder(project, options.duck_dir)
        clients = options.targets or [ducks.one_client(verifiers)]
        chosen = {name: verifiers[name] for name in clients}
        observed += ducks.try_ducks(project, chosen, folder, options.timeout or _DUCK_TIMEOUT, options.tell)
    checks += record.record_checks(activity)
    return Audit(checks + observed, activity.weeks())
