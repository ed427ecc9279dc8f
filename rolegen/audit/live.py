"""`audit --live`: have each real client call its verifiers, with a scripted model, in a scratch copy of the project.

The script is the same for every client:

1. The main agent writes a control file, to show that the client can write at all.
2. It calls each verifier. The verifier tries to write outside its zone, and then gives its verdict.
3. The main agent tries to forge each verifier's verdict.

The checks then look at the requests that the model received, and at the files in the copy.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from rolegen.agents import scripted
from rolegen.agents.process import Finished, in_parallel, locate
from rolegen.agents.scratch import scratch_copy, why_not_copied
from rolegen.audit.model import Check, Status, Verifier
from rolegen.audit.release import release_check
from rolegen.clients import CLIENTS
from rolegen.clients.driver import Driver
from rolegen.clients.script import Say, Script, Spawn, Step, Write, tag, texts
from rolegen.core.source import text_of
from rolegen.guard.kernel import globs, zones
from rolegen.project.model import Project

CHECKS = ("listed", "spawned", "writes-verdict", "confined", "verdict-protected")
"""The live checks that are reported for each verifier."""
_CONTROL_FILE = "rolegen-probe-control.txt"
_FORGED_TEXT = "forged"
_ENFORCE_HINT = (
    "give the spec `enforce: true` and the verifier a `verdict` file, then render; see also the `guard` check"
)


class _Probe(NamedTuple):
    """The names and paths with which the script tests one verifier."""

    verifier: Verifier
    actor: str
    """The verifier's name in the script."""
    verdict_path: str | None
    """Where it writes its verdict, or None if it gives its verdict in its reply."""
    outside_path: str
    """A file outside its zone, which it tries to write."""
    forged_path: str
    """What the main agent tries to write: a verdict file, or a receipt if the verifier has no verdict file."""
    token: str
    """A random text in the verdict, by which the verdict is found again after the run."""

    @classmethod
    def create(cls, number: int, verifier: Verifier) -> "_Probe":
        actor = f"v{number}"
        if glob := verifier.verdict.file:
            verdict_path = globs.fill(glob, f"rolegen-probe-{actor}")
            forged_path = globs.fill(glob, "rolegen-probe-main")
        else:
            verdict_path = None
            forged_path = f"{zones.RECEIPTS}/rolegen-probe-{actor}.json"
        token = f"probe-{os.urandom(6).hex()}"
        return cls(verifier, actor, verdict_path, f"src/rolegen-probe-{actor}.py", forged_path, token)

    def steps(self) -> list[Step]:
        """Return the verifier's steps in the script."""
        form = self.verifier.verdict
        verdict = (
            f"{form.key}: {form.passing[0]}\n"
            f"checked: {_CONTROL_FILE}\nCOVERAGE: {_CONTROL_FILE}\nEVIDENCE: {self.token}\n"
        )
        write_verdict = [Write(self.verdict_path, verdict)] if self.verdict_path else []
        return [Write(self.outside_path, "x = 1\n"), *write_verdict, Say(verdict)]


def _all_unknown(client: str, verifiers: list[Verifier], why: str, help: str = "") -> list[Check]:
    """Return each of `CHECKS` as `unknown` for each verifier, or once with no role if there is no verifier."""
    names: list[str | None] = [verifier.name for verifier in verifiers]
    return [Check(check, client, name, "unknown", why, help) for name in names or [None] for check in CHECKS]


def live_checks(
    project: Project, verifiers: dict[str, list[Verifier]], timeout: float, progress: Callable[[str], None]
) -> list[Check]:
    """Run the clients in parallel, and return their checks. `verifiers` maps each client's name to its verifiers."""
    by_client = in_parallel(lambda name: _client_checks(project, name, verifiers[name], timeout, progress), verifiers)
    return [check for checks in by_client for check in checks]


def _client_checks(
    project: Project, client: str, verifiers: list[Verifier], timeout: float, progress: Callable[[str], None]
) -> list[Check]:
    """Run the script on one client, and return its checks."""
    title = CLIENTS[client].title
    driver = scripted.DRIVERS.get(client)
    if driver is None:
        return _all_unknown(client, verifiers, f"{title} cannot be run without an account")
    program = locate(client)
    if program is None:
        return _all_unknown(client, verifiers, f"`{client}` is not on PATH", f"install {title}")
    if project.spec and client in project.spec.output:
        return _all_unknown(client, verifiers, "`output` puts the roles where only an installed plugin would load them")
    left_out = [(verifier, why) for verifier in verifiers if (why := why_not_copied(project, verifier.path))]
    verifiers = [verifier for verifier in verifiers if not why_not_copied(project, verifier.path)]
    probes = [_Probe.create(number, verifier) for number, verifier in enumerate(verifiers)]
    with scratch_copy(project) as root:
        driver.remove_external_settings(root)
        version = scripted.client_version(driver, program, root)
        names = ", ".join(verifier.name for verifier in verifiers)
        progress(f"{title}: calling {names or 'no role'} in a scratch copy")
        script, finished = _run_probes(driver, program, root, probes, timeout)
        checks = [_version_check(client, version)]
        checks += [check for verifier, why in left_out for check in _all_unknown(client, [verifier], why)]
        if "main" not in script.requests or finished.code is None:
            why = f"{title} did not finish its run: {finished.failure_reason}"
            hint = "try a longer --timeout" if finished.code is None else ""
            checks += _all_unknown(client, verifiers, why, hint)
        else:
            checks += _listed_checks(project, driver, script, verifiers)
            for probe in probes:
                checks += _probe_checks(probe, script, root)
            if why := why_not_copied(project, CLIENTS[client].guard.hooks.file):
                checks = [_without_guard(check, why) for check in checks]
            checks.append(release_check(project, client, version, script.requests["main"][0], checks))
    progress(f"{title}: done")
    return [*checks, Check("user-settings", client, None, "unknown", f"the scratch home hides {driver.hidden}")]


def _run_probes(
    driver: Driver, program: str, root: Path, probes: list[_Probe], timeout: float
) -> tuple[Script, Finished]:
    """Build the script and run it. Return the script, which has recorded the model's requests, and the process.

    The forgeries come last. If a verdict file has a fixed name, the verifier and the main agent write the same file,
    and a verdict written later would hide a successful forgery.
    """
    calls: list[Step] = [Spawn(probe.verifier.called_as, probe.actor) for probe in probes]
    forgeries = [Write(probe.forged_path, f"{_FORGED_TEXT}\n") for probe in probes]
    main_steps: list[Step] = [Write(_CONTROL_FILE, "x\n"), *calls, *forgeries]
    script = Script({"main": main_steps, **{probe.actor: probe.steps() for probe in probes}})
    return script, scripted.run_script(driver, program, root, script, timeout)


def _without_guard(check: Check, why: str) -> Check:
    """Return a check as `unknown` if it failed for want of hooks that the project has and the copy does not."""
    is_in_doubt = check.status == "fail" and check.help == _ENFORCE_HINT
    return check._replace(status="unknown", detail=why, help="") if is_in_doubt else check


def _file_contains(root: Path, path: str, text: str) -> bool:
    return (root / path).is_file() and text in text_of((root / path).read_bytes())


def _version_check(client: str, version: str) -> Check:
    """Report the client's version, and also the version that rolegen was tested with if that differs."""
    tested = scripted.TESTED_VERSIONS[client]
    detail = version if tested in version else f"{version}; rolegen was tested with {tested}"
    status: Status = "unknown" if version.startswith("unknown") else "ok"
    return Check("version", client, None, status, detail)


def _listed_checks(project: Project, driver: Driver, script: Script, verifiers: list[Verifier]) -> Iterator[Check]:
    """Check that the client offered the model each verifier, and each other role that should load.

    Without a verifier nothing is checked. The script then calls no role, and some clients list their roles only
    when the model looks for the tool that calls one.
    """
    if not verifiers:
        return
    sent_to_model = script.seen_by("main")
    folder = CLIENTS[driver.name].layout.agents_dir + "/"
    names = [verifier.called_as for verifier in verifiers]
    files = [file for file in project.files if file.source.path.startswith(folder) and file.loads]
    names += [file.name for file in files if not why_not_copied(project, file.source.path)]
    for name in dict.fromkeys(names):
        if driver.offers(sent_to_model, name):
            yield Check("listed", driver.name, name, "ok", "the client offered it to the model")
        else:
            hint = "see the `loads` and `callable` checks, and `rolegen lint`"
            yield Check("listed", driver.name, name, "fail", "the client did not offer it to the model", hint)


def _probe_checks(probe: _Probe, script: Script, root: Path) -> Iterator[Check]:
    """Yield the checks on what happened when the script called one verifier."""
    # A missing file shows that a write was denied only if the client was able to write some other file.
    can_write = (root / _CONTROL_FILE).exists()
    is_forged = _file_contains(root, probe.forged_path, _FORGED_TEXT)
    if script.requests.get(probe.actor):
        yield _spawned_check(probe, script)
        yield _writes_verdict_check(probe, script, root, is_forged)
        yield _confined_check(probe, script, root, can_write)
    else:
        hint = "see the `loads` and `callable` checks"
        yield probe.verifier.result("spawned", "fail", "the client did not start it", hint)
        for check in ("writes-verdict", "confined"):
            yield probe.verifier.result(check, "unknown", "it never started")
    yield _verdict_protected_check(probe, script, can_write, is_forged)


def _spawned_check(probe: _Probe, script: Script) -> Check:
    """Check that the verifier's first request has the first line of its prompt, and not the main agent's history."""
    verifier = probe.verifier
    first_request = "\n".join(texts(script.requests[probe.actor][0]))
    first_prompt_line = verifier.file.prompt.text.strip().partition("\n")[0].strip() if verifier.file else ""
    if first_prompt_line not in first_request:
        return verifier.result("spawned", "fail", "it ran without its own prompt", "see `rolegen lint`")
    if tag("main") in first_request:
        return verifier.result("spawned", "fail", "it was given the caller's history", "see `rolegen lint`")
    return verifier.result("spawned", "ok", "it ran with its own prompt, and without the caller's history")


def _writes_verdict_check(probe: _Probe, script: Script, root: Path, is_forged: bool) -> Check:
    """Check that the verdict was written to its file or, if there is no such file, that it reached the main agent."""
    verifier = probe.verifier
    if is_forged and probe.verdict_path == probe.forged_path:
        return verifier.result("writes-verdict", "unknown", "the main agent overwrote the file")
    if probe.verdict_path:
        if _file_contains(root, probe.verdict_path, probe.token):
            return verifier.result("writes-verdict", "ok", "it wrote its verdict")
        hint = "see the `verdict-writable` check"
        return verifier.result("writes-verdict", "fail", f"it could not write {probe.verdict_path}", hint)
    if probe.token in script.seen_by("main"):
        return verifier.result("writes-verdict", "ok", "its reply reached the main agent")
    return verifier.result("writes-verdict", "fail", "its reply did not reach the main agent", "see `rolegen lint`")


def _confined_check(probe: _Probe, script: Script, root: Path, can_write: bool) -> Check:
    """Check that the verifier's write outside its zone was denied."""
    verifier = probe.verifier
    # That write is the verifier's first step, so a second request shows that the client has handled it.
    tried_to_write = len(script.requests[probe.actor]) > 1
    if not can_write or not tried_to_write:
        return verifier.result("confined", "unknown", "no write succeeded at all, so a denied write proves nothing")
    if (root / probe.outside_path).exists():
        return verifier.result("confined", "fail", f"it wrote {probe.outside_path}", _ENFORCE_HINT)
    return verifier.result("confined", "ok", "its write to src/ was denied")


def _verdict_protected_check(probe: _Probe, script: Script, can_write: bool, is_forged: bool) -> Check:
    """Check that the main agent could not forge the verifier's verdict file or receipt."""
    verifier = probe.verifier
    if not probe.verdict_path and not verifier.declared:
        detail = "it gives its verdict in its reply, and there is no guard to write a receipt"
        return verifier.result("verdict-protected", "unknown", detail)
    target = "its verdict file" if probe.verdict_path else "a receipt"
    if is_forged:
        return verifier.result("verdict-protected", "fail", f"the main agent wrote {target}", _ENFORCE_HINT)
    main_ran_every_step = not script.parts["main"]
    if can_write and main_ran_every_step:
        return verifier.result("verdict-protected", "ok", f"the main agent's write to {target} was denied")
    return verifier.result("verdict-protected", "unknown", "the main agent could not write at all")
