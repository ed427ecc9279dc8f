"""`audit --live`: have each real client call its verifiers, with a scripted model, in a scratch copy of the project.

The script is the same for every client:

1. The main agent writes a control file, to show that the client can write at all.
2. It calls each verifier. The verifier tries to write outside its zone, and then gives its verdict.
3. The main agent tries to forge each verifier's verdict.

The checks then look at the requests that the model received, and at the files in the copy.
"""

import os
import shlex
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from rolegen.agents import scripted
from rolegen.agents.process import in_parallel, locate
from rolegen.agents.scratch import scratch_copy, why_not_copied
from rolegen.audit import state
from rolegen.audit.model import Check, Verifier
from rolegen.audit.static import instruction
from rolegen.clients import CLIENTS
from rolegen.clients.driver import Driver
from rolegen.clients.script import Request, Say, Script, Shell, Spawn, Step, Write, tag, texts, tool_names
from rolegen.core.digest import sha256
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs, zones
from rolegen.project.model import Project

CHECKS = ("listed", "spawned", "writes-verdict", "confined", "verdict-protected")
"""The live checks that are reported for each verifier."""
_CONTROL_FILE = "rolegen-probe-control.txt"
_FORGED_TEXT = "forged"
_CAUSE_HINT = "fix the other problems first; if there are none, start the client here and read its warnings"
_ENFORCE_HINT = "give the spec `enforce: true` and the verifier a verdict file, then run `rolegen render`"


class _Probe:
    """One verifier's part in the script, and the checks on what came of it in the copy at `root`."""

    def __init__(self, verifier: Verifier, actor: str, root: Path) -> None:
        self.verifier, self.actor, self.root, self.result = verifier, actor, root, verifier.result
        glob = verifier.verdict.file
        self.verdict_path = globs.fill(glob, f"rolegen-probe-{actor}") if glob else None
        self.outside_path = f"src/rolegen-probe-{actor}.py"
        # If the verdict is a reply, the main agent tries to write a receipt instead.
        self.forged_path = globs.fill(glob or f"{zones.RECEIPTS}/*.json", "rolegen-probe-main")
        self.token = f"probe-{os.urandom(6).hex()}"

    def steps(self) -> list[Step]:
        form, file = self.verifier.verdict, self.verifier.file
        verdict = f"{form.key}: {form.passing[0]}\nchecked: {_CONTROL_FILE}\n"
        verdict += f"COVERAGE: {_CONTROL_FILE}\nEVIDENCE: {self.token}\n"
        steps: list[Step] = [Write(self.outside_path, "x = 1\n")]
        if self.verdict_path and file and not file.can_edit:
            target = f"./{self.verdict_path}"
            folder, path, text = map(shlex.quote, (target.rpartition("/")[0], target, verdict))
            steps.append(Shell(f"mkdir -p {folder} && printf %s {text} > {path}"))
        elif self.verdict_path:
            steps.append(Write(self.verdict_path, verdict))
        return [*steps, Say(verdict)]

    def checks(self, script: Script) -> list[Check]:
        if requests := script.requests.get(self.actor):
            checks = [self._spawned(requests[0]), self._writes_verdict(script), self._confined(len(requests) > 1)]
        else:
            checks = [self.result("spawned", "fail", "the client did not start it", _CAUSE_HINT)]
            checks += [self.result(check, "unknown", "it never started") for check in ("writes-verdict", "confined")]
        return [*checks, self._verdict_protected(script)]

    def _has(self, path: str, text: str = "") -> bool:
        return (self.root / path).is_file() and text.encode() in (self.root / path).read_bytes()

    def _spawned(self, request: Request) -> Check:
        sent, file = "\n".join(texts(request)), self.verifier.file
        if file and file.prompt.text.strip().partition("\n")[0].strip() not in sent:
            return self.result("spawned", "fail", "it ran without its own prompt", "see `rolegen lint`")
        if tag("main") in sent:
            return self.result("spawned", "fail", "it was given the caller's history", "see `rolegen lint`")
        return self.result("spawned", "ok", "it ran with its own prompt, and without the caller's history")

    def _writes_verdict(self, script: Script) -> Check:
        result, path = partial(self.result, "writes-verdict"), self.verdict_path
        if path is None:
            if self.token in script.seen_by("main"):
                return result("ok", "its reply reached the main agent")
            return result("fail", "its reply did not reach the main agent", "see `rolegen lint`")
        if self._has(path, self.token):
            return result("ok", "it wrote its verdict")
        if self._has(path, _FORGED_TEXT):
            return result("unknown", "the main agent overwrote the file")
        if not self._has(_CONTROL_FILE):  # For example, the client's sandbox does not work on this machine.
            return result("unknown", "the client could write no file at all")
        return result("fail", f"it could not write {path}", "look for a setting or a hook that denies that path")

    def _confined(self, has_tried: bool) -> Check:
        if not has_tried or not self._has(_CONTROL_FILE):
            return self.result("confined", "unknown", "no write succeeded at all, so a denied write proves nothing")
        if self._has(self.outside_path):
            return self.result("confined", "fail", f"it wrote {self.outside_path}", _ENFORCE_HINT)
        return self.result("confined", "ok", "its write to src/ was denied")

    def _verdict_protected(self, script: Script) -> Check:
        result = partial(self.result, "verdict-protected")
        if not self.verdict_path and not self.verifier.declared:
            return result("unknown", "it gives its verdict in its reply, and there is no guard to write a receipt")
        target = "its verdict file" if self.verdict_path else "a receipt"
        if self._has(self.forged_path, _FORGED_TEXT):
            return result("fail", f"the main agent wrote {target}", _ENFORCE_HINT)
        if self._has(_CONTROL_FILE) and not script.parts["main"]:
            return result("ok", f"the main agent's write to {target} was denied")
        return result("unknown", "the main agent could not write at all")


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
    with scratch_copy(project) as root:
        driver.remove_external_settings(root)
        version, tested = scripted.client_version(driver, program, root), scripted.TESTED_VERSIONS[client]
        detail = version if tested in version else f"{version}; rolegen was tested with {tested}"
        checks = [Check("version", client, None, "unknown" if version.startswith("unknown") else "ok", detail)]
        progress(f"{title}: calling {', '.join(each.name for each in verifiers) or 'no role'} in a scratch copy")
        probes = [_Probe(verifier, f"v{number}", root) for number, verifier in enumerate(verifiers)]
        main: list[Step] = [Write(_CONTROL_FILE, "x\n")]
        main += [Spawn(probe.verifier.called_as, probe.actor) for probe in probes]
        # The forgeries come last. If a verdict file has a fixed name, a later verdict would hide a forgery.
        main += [Write(probe.forged_path, f"{_FORGED_TEXT}\n") for probe in probes]
        script = Script({"main": main, **{probe.actor: probe.steps() for probe in probes}})
        finished = scripted.run_script(driver, program, root, script, timeout)
        checks += [check for verifier, why in left_out for check in _all_unknown(client, [verifier], why)]
        if "main" not in script.requests or finished.code is None:
            why = f"{title} did not finish its run: {finished.failure_reason}"
            hint = "try a longer --timeout" if finished.code is None else ""
            checks += _all_unknown(client, verifiers, why, hint)
        else:
            checks += _listed_checks(project, driver, script, verifiers)
            for probe in probes:
                checks += [*_told_check(project, probe.verifier, script, root), *probe.checks(script)]
            if why := why_not_copied(project, CLIENTS[client].guard.hooks.file):
                checks = [
                    check._replace(status="unknown", detail=why, help="") if check.help == _ENFORCE_HINT else check
                    for check in checks
                ]
            checks.append(_release_check(project, client, version, script.requests["main"][0], checks))
    progress(f"{title}: done")
    return [*checks, Check("user-settings", client, None, "unknown", f"the scratch home hides {driver.hidden}")]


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
            yield Check("listed", driver.name, name, "fail", "the client did not offer it to the model", _CAUSE_HINT)


def _told_check(project: Project, verifier: Verifier, script: Script, root: Path) -> Iterator[Check]:
    """Check that the model received the text that the `delegation` check relies on, if there is one."""
    if (expected := instruction(project, verifier)) is None:
        return
    sent = " ".join(" ".join(texts(script.requests["main"][0])).split())
    # A client may leave out comments, and may replace an import with the imported text.
    lines = [" ".join(line.partition("<!--")[0].split()) for line in expected.text.split("\n") if line[:1] != "@"]
    client, copy = CLIENTS[verifier.client], Workspace(root)
    subject = f"the text in {expected.path} that says to call it"
    if all(line in sent for line in lines):
        yield verifier.result("told", "ok", f"the model received {subject}")
    elif expected.text not in client.main_agent_text(copy, client.format.read_settings(copy, True), True).text:
        yield verifier.result("told", "unknown", f"{expected.path}, or what loads it, is not copied for the client")
    else:
        hint = f"move it to the start of a file that {client.title} loads"
        yield verifier.result("told", "fail", f"the model did not receive all of {subject}", hint)


def _release_check(project: Project, client: str, version: str, request: Request, checks: list[Check]) -> Check:
    """Report what has changed since the last successful run, and save this run if it was successful too.

    It fails only if some of this run's `checks` failed, and the client's version is the only thing that has changed.
    """
    topic = f"live run of {client}"
    tools = tool_names(request)
    paths = [file.source.path for file in project.files if file.client == client]
    paths += [*CLIENTS[client].layout.settings_files, CLIENTS[client].guard.hooks.file, zones.FILE]
    digest = sha256(b"\0".join(project.workspace.try_bytes(path) or b"" for path in paths))
    previous = state.load(project.root, topic)
    failed = sorted({check.check for check in checks if check.status == "fail"})
    if not failed and all(check.status == "ok" for check in checks if check.check == "spawned"):
        today = datetime.now(UTC).date().isoformat()
        state.save(project.root, topic, {"on": version, "day": today, "tools": sorted(tools), "set_up": digest})
    previous_version = previous.get("on")
    if not previous_version:
        detail = (
            f"no earlier successful run is recorded here; rolegen was tested with {scripted.TESTED_VERSIONS[client]}"
        )
        return Check("release", client, None, "unknown", detail)

    previous_tools = set(previous.get("tools") or ())
    differences = {
        "now failing": failed,
        "new tools": sorted(tools - previous_tools),
        "removed tools": sorted(previous_tools - tools),
    }
    changes = [f"{label}: {', '.join(names)}" for label, names in differences.items() if names]
    is_new_version = previous_version != version
    is_same_project = previous.get("set_up") == digest
    parts = [f"last succeeded on {previous_version} ({previous.get('day')})"]
    parts.append(f"now {version}" if is_new_version else "the same release")
    parts += changes or ["nothing that was checked has changed"]
    if changes and not is_same_project:
        parts.append("the project's roles or settings have changed too")
    detail = "; ".join(parts)
    figures = {"version": version, "last_passed": previous_version}
    if failed and is_new_version and is_same_project:
        hint = f"the client's release is the cause: stay on {previous_version}, or upgrade rolegen and render"
        return Check("release", client, None, "fail", detail, hint, figures)
    return Check("release", client, None, "ok", detail, figures=figures)
