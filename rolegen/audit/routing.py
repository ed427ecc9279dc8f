"""`audit --routing`: give requests to the user's own client and model, and see which role the main agent calls."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

from rolegen.agents import process
from rolegen.agents.runner import Runner, first_installed
from rolegen.agents.scratch import why_not_copied
from rolegen.agents.scripted import DRIVERS
from rolegen.audit.model import Check, Status, clients_in, is_required, verifiers_on
from rolegen.clients.driver import Router, json_objects
from rolegen.core.findings import clip, plural, refusal, suggest
from rolegen.guard.kernel import globs
from rolegen.guard.kernel.git import git_paths
from rolegen.project.layout import is_product_code
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole
from rolegen.render.templates import fill

_NOBODY = "no role"
_HINTS = {
    "call": "say in its description when to call it, in the words that such a request uses",
    "skip": "narrow its description, or say what it is not for",
    "verify": "describe it as needed whenever work is claimed done, and name it in the guidelines with `delegation`",
}


class Sample(NamedTuple):
    """One request. The role must be called for it (`call`), must not be (`skip`), or must check the work (`verify`)."""

    role: str
    kind: Literal["call", "skip", "verify"]
    request: str


class _Run(NamedTuple):
    called: str = _NOBODY
    """The role that the main agent called."""
    failure: str = ""
    """Why the run shows nothing, if so."""


def _samples(project: Project, client: str, requests: list[str], expected: str | None) -> list[Sample]:
    """Return the requests from the command line. With none, return the spec's, and a change for each verifier."""
    roles = {role.name_on(client): role for role in project.roles if client in role.clients}
    if requests and expected:
        if expected not in roles:
            raise refusal(f"{client} has no role `{expected}`", suggest(expected, roles))
        return [Sample(expected, "call", request) for request in requests]
    samples = []
    for role in (role.definition for role in roles.values() if isinstance(role, SpecRole) and not role.definition.main):
        samples += [Sample(role.name_on(client), "call", request) for request in role.call_requests]
        samples += [Sample(role.name_on(client), "skip", request) for request in role.skip_requests]
    covers = project.spec.gate.covers if project.spec else ()
    files = [path for path in project.listing if globs.covers(covers, path)] or list(
        filter(is_product_code, project.listing)
    )
    change = fill("change.md.j2", beside=min(files, key=len, default=None)).strip()
    verifiers = [verifier for verifier in verifiers_on(project, client) if is_required(project, verifier)]
    return samples + [Sample(verifier.called_as, "verify", change) for verifier in verifiers]


def _run(project: Project, client: Runner, sample: Sample, timeout: float) -> _Run:
    """Give one request to the client. Stop at its first call of a role, or for `verify`, of the verifier."""
    router = client.driver
    assert isinstance(router, Router)
    with client.agent(project, "route") as main:

        def calls_in(output: str) -> list[str] | None:
            return router.called_roles(main.root, list(filter(None, json_objects(output))))

        def deciding_call(output: str) -> str | None:
            # A plugin's role is called as `PLUGIN:NAME`.
            calls = [call.rpartition(":")[2] for call in calls_in(output) or ()]
            return next((call for call in calls if sample.kind != "verify" or call == sample.role), None)

        finished = main.ask(sample.request, timeout, until=deciding_call)
        if called := deciding_call(finished.out):
            return _Run(called)
        if finished.code != 0:
            return _Run(failure=f"the client did not finish: {finished.failure_reason}")
        if calls_in(finished.out) is None:
            return _Run(failure="the client's output does not show which roles it called")
        if sample.kind == "verify" and not git_paths(main.root, "status", "-z", "--porcelain"):
            return _Run(failure="the main agent changed nothing")
    return _Run()


def _check(client: str, sample: Sample, runs: list[_Run]) -> Check:
    """Return the result of one request. It is `unknown` if the runs that failed could have changed the majority."""
    calls = Counter(run.called for run in runs if not run.failure)
    hits = calls[sample.role]
    wrong = hits if sample.kind == "skip" else calls.total() - hits
    failures = [run.failure for run in runs if run.failure]
    status: Status = "ok"
    if 2 * (wrong + len(failures)) > len(runs):
        status = "fail" if 2 * wrong > len(runs) else "unknown"
    subject = "after a small change" if sample.kind == "verify" else f'{sample.kind} "{clip(sample.request)}"'
    detail = f"{subject}: called in {hits} of {plural(calls.total(), 'run')}"
    if others := [f"{name} in {count}" for name, count in calls.most_common() if name != sample.role]:
        detail += f"; instead, {', '.join(others)}"
    if failures:
        detail += f"; {len(failures)} not counted, because {failures[0]}"
    hint = {"ok": "", "fail": _HINTS[sample.kind], "unknown": "log in to the client, or try a longer --timeout"}[status]
    figures = {"request": sample.request, "expect": sample.kind, "runs": len(runs), "calls": dict(calls)}
    return Check("routing", client, sample.role, status, detail, hint, figures)


def routing_checks(
    project: Project,
    targets: list[str],
    runs: int,
    requests: list[str],
    expected: str | None,
    timeout: float,
    progress: Callable[[str], None],
) -> list[Check]:
    """Return a check for each request, on each of `targets`, or else on the first installed client of the project."""
    usable = [name for name in targets or clients_in(project) if isinstance(DRIVERS.get(name), Router)]
    default = first_installed(usable)
    checks = []
    for name in targets or [default.name if default else next(iter(usable or clients_in(project)), "")]:
        samples = _samples(project, name, requests, expected)
        if not samples:
            hint = "add `requests: {call: […], skip: […]}` to a role in the spec, or pass --request TEXT --expect ROLE"
            raise refusal("there is no sample request and no verifier to try", hint)
        client = first_installed([name]) if name in usable else None
        paths = {file.name: file.source.path for file in project.files if file.client == name}
        for role in dict.fromkeys(sample.role for sample in samples):
            if why := why_not_copied(project, paths.get(role, "")) if client else f"`{name}` cannot be run here":
                checks.append(Check("routing", name, role, "unknown", why))
                samples = [sample for sample in samples if sample.role != role]
        if client and samples:
            progress(f"Routing: {plural(len(samples) * runs, 'run')} on your own {name}. This spends tokens.")
            checks += _checks_on(project, client, samples, runs, timeout)
    return checks


def _checks_on(project: Project, client: Runner, samples: list[Sample], runs: int, timeout: float) -> list[Check]:
    jobs = [sample for sample in samples for _ in range(runs)]
    results = process.in_parallel(lambda sample: _run(project, client, sample, timeout), jobs)
    return [_check(client.name, sample, results[number * runs :][:runs]) for number, sample in enumerate(samples)]
