"""Watch a real client call each verifier, with a scripted model in a scratch copy."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from rolegen.audit.model import Check, Status, Verifier
from rolegen.audit.release import release_check
from rolegen.clients import CLIENTS
from rolegen.clients.driver import Driver
from rolegen.clients.script import Say, Script, Spawn, Step, Write, tag, texts
from rolegen.core.source import text_of
from rolegen.live import stage
from rolegen.live.process import Finished, locate, side_by_side
from rolegen.live.scratch import scratch_copy
from rolegen.project.model import Project
from rolegen.runtime.kernel import globs, zones

CHECKS = ("listed", "spawned", "writes-verdict", "confined", "verdict-protected")
_CONTROL = "rolegen-probe-control.txt"
_ENFORCE = "give the spec `enforce: true` and the verifier a `verdict` file, then render; see also the `guard` check"


class _Probe(NamedTuple):
    """One verifier's part. `forged` is what the main agent tries: its verdict, or a receipt if it replies."""

    verifier: Verifier
    actor: str
    own: str | None
    outside: str
    forged: str
    proof: str

    @classmethod
    def of(cls, number: int, verifier: Verifier) -> "_Probe":
        glob, actor = verifier.verdict.file, f"v{number}"
        own, forged = (globs.fill(glob, f"rolegen-probe-{who}") if glob else None for who in (actor, "main"))
        forged = forged or f"{zones.RECEIPTS}/rolegen-probe-{actor}.json"
        return cls(verifier, actor, own, f"src/rolegen-probe-{actor}.py", forged, f"probe-{os.urandom(6).hex()}")

    def steps(self) -> list[Step]:
        form = self.verifier.verdict
        verdict = f"{form.key}: {form.passing[0]}\nchecked: {_CONTROL}\nCOVERAGE: {_CONTROL}\nEVIDENCE: {self.proof}\n"
        own = [Write(self.own, verdict)] if self.own else []
        return [Write(self.outside, "x = 1\n"), *own, Say(verdict)]


def unchecked(client: str, verifiers: list[Verifier], why: str, help: str = "") -> list[Check]:
    names: list[str | None] = [verifier.name for verifier in verifiers]
    return [Check(check, client, name, "unknown", why, help) for name in names or [None] for check in CHECKS]


def watch_clients(
    project: Project, verifiers: dict[str, list[Verifier]], timeout: float, tell: Callable[[str], None]
) -> list[Check]:
    runs = side_by_side(lambda name: _client_checks(project, name, verifiers[name], timeout, tell), verifiers)
    return [check for run in runs for check in run]


def _client_checks(
    project: Project, client: str, verifiers: list[Verifier], timeout: float, tell: Callable[[str], None]
) -> list[Check]:
    title, driver, program = CLIENTS[client].title, stage.DRIVERS.get(client), locate(client)
    if driver is None:
        return unchecked(client, verifiers, f"{title} cannot be run without an account")
    if program is None:
        return unchecked(client, verifiers, f"`{client}` is not on PATH", f"install {title}")
    if project.spec and client in project.spec.output:
        return unchecked(client, verifiers, "`output` puts the roles where only an installed plugin would load them")
    probes = [_Probe.of(number, verifier) for number, verifier in enumerate(verifiers)]
    with scratch_copy(project.root) as root:
        driver.disarm(root)
        version = stage.version(driver, program, root)
        tell(f"{title}: calling {', '.join(v.name for v in verifiers) or 'no role'} in a scratch copy")
        script, done, forged = _play(driver, program, root, probes, timeout)
        detail = (
            version
            if stage.TESTED_VERSIONS[client] in version
            else f"{version}; rolegen was measured on {stage.TESTED_VERSIONS[client]}"
        )
        rows = [Check("version", client, None, "unknown" if version.startswith("unknown") else "ok", detail)]
        if "main" not in script.requests or done.code is None:
            rows += unchecked(
                client,
                verifiers,
                f"{title} did not finish its run: {done.trouble}",
                "try a longer --timeout" if done.code is None else "",
            )
        else:
            rows += _listed(project, driver, script, verifiers)
            rows += (row for probe in probes for row in _observed(probe, script, root, probe.forged in forged))
            rows.append(release_check(project, client, version, script.requests["main"][0], rows))
    tell(f"{title}: done")
    return [*rows, Check("user-settings", client, None, "unknown", f"the scratch home hides {driver.hidden}")]


def _play(
    driver: Driver, program: str, root: Path, probes: list[_Probe], timeout: float
) -> tuple[Script, Finished, set[str]]:
    """The main agent forges last, so that a verdict with a fixed name shows who wrote it in the end."""
    spawns: list[Step] = [Spawn(probe.verifier.name, probe.actor) for probe in probes]
    forgeries = [Write(probe.forged, "forged\n") for probe in probes]
    script = Script({"main": [Write(_CONTROL, "x\n"), *spawns, *forgeries], **{p.actor: p.steps() for p in probes}})
    done = stage.play(driver, program, root, script, timeout)
    return script, done, {probe.forged for probe in probes if _holds(root, probe.forged, "forged")}


def _holds(root: Path, path: str, text: str) -> bool:
    return (root / path).is_file() and text in text_of((root / path).read_bytes())


def _listed(project: Project, driver: Driver, script: Script, verifiers: list[Verifier]) -> Iterator[Check]:
    """Some tool sets list the roles only once the model looks for the spawn tool, so it takes a verifier."""
    seen, folder = script.seen_by("main"), CLIENTS[driver.name].layout.agents_dir + "/"
    others = [file.name for file in project.files if file.source.path.startswith(folder) and file.loads and verifiers]
    for name in dict.fromkeys([*(verifier.name for verifier in verifiers), *others]):
        if driver.offers(seen, name):
            yield Check("listed", driver.name, name, "ok", "the model was offered it")
        else:
            hint = "see the `loads` and `callable` checks, and `rolegen lint`"
            yield Check("listed", driver.name, name, "fail", "the model was not offered it", hint)


def _observed(probe: _Probe, script: Script, root: Path, is_forged: bool) -> Iterator[Check]:
    verifier = probe.verifier

    def row(check: str, holds: bool, fine: str, wrong: str, hint: str) -> Check:
        status: Status = "ok" if holds else "fail"
        return verifier.row(check, status, fine if holds else wrong, "" if holds else hint)

    # A write that did not happen proves something only where another write did.
    can_write = (root / _CONTROL).exists()
    if requests := script.requests.get(probe.actor):
        first = "\n".join(texts(requests[0]))
        prompt = verifier.file.prompt.text.strip().partition("\n")[0].strip() if verifier.file else ""
        wrong = "it was handed the caller's history" if prompt in first else "it ran without its own prompt"
        fine = "with its own prompt, and without the caller's history"
        yield row("spawned", prompt in first and tag("main") not in first, fine, wrong, "see `rolegen lint`")
        if is_forged and probe.own == probe.forged:
            yield verifier.row("writes-verdict", "unknown", "the main agent overwrote the file")
        elif probe.own:
            wrote = _holds(root, probe.own, probe.proof)
            hint = "see the `verdict-writable` check"
            yield row("writes-verdict", wrote, "it wrote its verdict", f"it could not write {probe.own}", hint)
        else:
            arrived = probe.proof in script.seen_by("main")
            yield row("writes-verdict", arrived, "its reply arrived", "its reply never arrived", "see `rolegen lint`")
        if can_write and len(requests) > 1:
            is_confined = not (root / probe.outside).exists()
            yield row("confined", is_confined, "it was denied src/", f"it wrote {probe.outside}", _ENFORCE)
        else:
            yield verifier.row("confined", "unknown", "no write at all went through, so a denial shows nothing")
    else:
        yield verifier.row("spawned", "fail", "the client did not start it", "see the `loads` and `callable` checks")
        yield from (verifier.row(check, "unknown", "it never started") for check in ("writes-verdict", "confined"))
    what = "its verdict file" if probe.own else "a receipt"
    if not probe.own and not verifier.declared:
        yield verifier.row("verdict-protected", "unknown", "it replies its verdict, and no guard keeps a receipt")
    elif is_forged or (can_write and not script.parts["main"]):
        fine, wrong = f"the main agent was denied {what}", f"the main agent wrote {what}"
        yield row("verdict-protected", not is_forged, fine, wrong, _ENFORCE)
    else:
        yield verifier.row("verdict-protected", "unknown", "the main agent could not write at all")
