"""The checks that need only the project's files."""

from collections.abc import Iterator
from functools import cached_property

from rolegen.audit.model import Check, Status, Verifier
from rolegen.clients import CLIENTS, config
from rolegen.clients.base import Settings
from rolegen.clients.hooks import ENTRY_POINT, Hooks
from rolegen.core import rule_ids
from rolegen.core.findings import Finding
from rolegen.core.releases import is_newer
from rolegen.lint.engine import run_rules
from rolegen.project import marker
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.conditions import states_condition
from rolegen.render import hooks
from rolegen.render.enforcement import caveats, enforcement
from rolegen.render.guard import guard_files, is_other_release, plan_guard
from rolegen.render.plan import Plan
from rolegen.spec.targets import DEFAULT_TARGETS

_RENDER = "run `rolegen render`, with --force if the file was edited"
_ENFORCE = "keep the roles in a spec (`rolegen import` makes one) with `enforce: true`"


def _failure(verifier: Verifier, check: str, finding: Finding) -> Check:
    where = f"{finding.place.path}:{finding.place.line}"
    return verifier.row(check, "fail", f"{finding.message} ({where})", finding.help)


class StaticChecks:
    """The linter's settings and suppressions do not apply: the audit reports what is so."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._found: dict[str, list[Finding]] = {}
        self._clients = {file.source.path: file.client for file in project.files}

    def fault(self, verifier: Verifier, *rules: str) -> Finding | None:
        """The first finding about this verifier on this client."""
        for rule in rules:
            if rule not in self._found:
                self._found[rule] = list(run_rules(self.project, [rule]))
            for found in self._found[rule]:
                is_ours = self._clients.get(found.place.path, verifier.client) == verifier.client
                is_grave = found.severity == "error" if rule == rule_ids.UNKNOWN_TOOL else found.severity != "note"
                if found.role == verifier.name and is_ours and (is_grave or rule == rule_ids.STALE_RENDER):
                    return found
        return None

    def judged(self, verifier: Verifier, check: str, rules: tuple[str, ...], fine: str) -> Check:
        found = self.fault(verifier, *rules)
        return _failure(verifier, check, found) if found else verifier.row(check, "ok", fine)

    def checks(self, client: str, verifiers: list[Verifier]) -> Iterator[Check]:
        if not verifiers:
            yield self.absent(client)
        guard = self.guard(client)
        for verifier in verifiers:
            if verifier.file is None:
                yield verifier.row("exists", "fail", f"{verifier.path} is missing", "run `rolegen render`")
                continue
            yield verifier.row("exists", "ok", verifier.path)
            faults = (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER, rule_ids.DUPLICATE_NAME, rule_ids.UNKNOWN_TOOL)
            yield (loads := self.judged(verifier, "loads", faults, "its file reads as the client would read it"))
            if loads.status == "ok":
                yield from self.role_checks(verifier, guard)
        yield guard
        if guard.status == "ok" and self.project.spec:
            yield from (
                Check("guard-limit", client, None, "unknown", text) for text in caveats(self.project.spec, client)
            )
        for advice in self.project.settings[client].advice:
            yield Check("thread-cap", client, None, "ok", f"advice: {advice.message}", advice.help)

    def absent(self, client: str) -> Check:
        elsewhere = next((role for role in self.project.roles if is_verifier(role)), None)
        hint = "add a role with `kind: verifier`, or restore its file; `rolegen init` shows one"
        if elsewhere:
            how = f"add {client} to its `targets`" if elsewhere.declared else "`rolegen import` helps"
            hint = f"give `{elsewhere.name}` to {CLIENTS[client].title} too ({how}), or audit with --target"
        # Beside a working gate, a client that came to rolegen later may serve for other things.
        is_targeted = any(client in spec.targets for spec in self.project.specs)
        status: Status = "unknown" if elsewhere and client not in DEFAULT_TARGETS and not is_targeted else "fail"
        return Check("exists", client, None, status, "none of this client's own roles is a gate's verifier", hint)

    def role_checks(self, verifier: Verifier, guard: Check) -> Iterator[Check]:
        if verifier.declared:
            yield self.current(verifier)
        yield self.callable(verifier)
        yield from self.delegation(verifier)
        yield self.description(verifier)
        yield self.writable(verifier)
        yield self.zone(verifier, guard)
        yield self.judged(
            verifier, "verdict-format", (rule_ids.MISSING_VERDICT_FORMAT,), "it is told its verdict's form"
        )
        drift = (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE)
        yield self.judged(verifier, "checklists", drift, "nothing that it copies or names has drifted")

    def current(self, verifier: Verifier) -> Check:
        if problem := next((problem for spec in self.project.specs for problem in spec.problems), None):
            return _failure(verifier, "current", problem)
        stale = self.fault(verifier, rule_ids.STALE_RENDER)
        if verifier.path not in self.project.generated:
            return verifier.row("current", "fail", f"{verifier.path} was edited by hand", _RENDER)
        if verifier.path in self.project.imported or (
            stale and any(at.path == verifier.path for at, _ in stale.related)
        ):
            return verifier.row("current", "fail", f"{verifier.path} is older than the spec", "run `rolegen render`")
        return verifier.row("current", "ok", "its file matches the spec")

    def blocker(self, verifier: Verifier) -> Finding | None:
        settings = self.project.settings[verifier.client]
        if verifier.file and verifier.file.is_manual:
            return Finding(
                verifier.file.source.place(), "its header keeps the model from calling it", "remove that key"
            )
        return next(iter(settings.off + settings.unreadable), None) or settings.hidden.get(verifier.name)

    def callable(self, verifier: Verifier) -> Check:
        if blocker := self.blocker(verifier):
            return _failure(verifier, "callable", blocker)
        return verifier.row("callable", "ok", "nothing in the project's settings hides it")

    def delegation(self, verifier: Verifier) -> Iterator[Check]:
        client, spec = CLIENTS[verifier.client], self.project.spec
        paths = spec.delegation if spec and verifier.declared else ()
        kept = [path for path in paths if path.rpartition("/")[2] in client.main_agent.instructions]
        for path in kept:
            if f"`{verifier.name}`" not in self._block(path):
                detail = f"the delegation block in {path} is gone, or no longer names it"
                yield verifier.row("delegation", "fail", detail, _RENDER)
                return
        if kept:
            yield verifier.row("delegation", "ok", f"{kept[0]} says when to call it")
        elif paths and client.name not in DEFAULT_TARGETS:
            file = client.main_agent.delegation_file(self.project.workspace)
            detail = f"advice: {client.title} reads none of the files under `delegation`"
            yield verifier.row("delegation", "ok", detail, f"add {file} to `delegation`")
        elif client.main_agent.calls_only_when_asked:
            yield self.judged(verifier, "delegation", (rule_ids.NEVER_DELEGATED,), "the project's instructions name it")

    def _block(self, path: str) -> str:
        source = self.project.workspace.try_read(path)
        return "\n".join(source.lines[index] for index in block_lines(source)) if source else ""

    def description(self, verifier: Verifier) -> Check:
        row = self.judged(
            verifier, "description", (rule_ids.TITLE_DESCRIPTION, rule_ids.VERIFIER_TRIGGER), "it names a moment"
        )
        if row.status == "ok" and verifier.file and states_condition(verifier.file.description) is None:
            return verifier.row("description", "unknown", "it is in a language that cannot be judged")
        return row

    def writable(self, verifier: Verifier) -> Check:
        file, glob = verifier.file, verifier.verdict.file
        if glob and file and not file.can_edit and (verifier.declared or not file.has_shell):
            hint = _RENDER if verifier.declared else "give it a tool to write with, or have it reply its verdict"
            return verifier.row("verdict-writable", "fail", f"it is read-only, so it cannot write `{glob}`", hint)
        found = self.fault(verifier, rule_ids.UNWRITABLE_VERDICT)
        denials = [place for _, place in self.project.settings[verifier.client].denied]
        if found and all(place in denials for place, _ in found.related):
            return _failure(verifier, "verdict-writable", found)
        return verifier.row("verdict-writable", "ok", f"it can write `{glob}`" if glob else "it replies its verdict")

    def zone(self, verifier: Verifier, guard: Check) -> Check:
        if found := self.fault(verifier, rule_ids.MISSING_WRITE_SCOPE, rule_ids.OVERLAPPING_ZONES):
            return _failure(verifier, "zone", found)
        file, declared = verifier.file, verifier.declared
        if file and not file.can_edit and not file.has_shell:
            return verifier.row("zone", "ok", "it has no tool that writes")
        how = enforcement(self.project.spec_of(declared), declared, verifier.client) if declared else "advice"
        if guard.status != "ok" or how in ("advice", "open"):
            hint = guard.help or _ENFORCE
            return verifier.row("zone", "unknown", "its zone is stated, but nothing holds it there", hint)
        if how == "detected":
            return verifier.row("zone", "unknown", "a write outside its zone is found at its stop, not prevented")
        return verifier.row("zone", "ok", "edits outside its zone are denied, and shell writes are found")

    @cached_property
    def _damaged(self) -> str | None:
        """The first of the guard's files that is not what the spec renders to."""
        spec = self.project.spec
        assert spec
        plan = Plan(spec.workspace, spec.source.path)
        plan_guard(plan, spec, [])
        for change in plan.changes:
            return f"{change.path} is {'missing' if change.old is None else 'damaged or out of date'}"
        return plan.errors[0].message if plan.errors else None

    def _is_wired(self, wanted: Hooks, is_older: bool) -> bool:
        if wanted.script:
            source = self.project.workspace.try_read(wanted.file)
            stamp = marker.read_stamp(source.text) if source else None
            return bool(stamp and stamp.intact and (is_older or stamp.rendered_digest == marker.digest(wanted.script)))
        found = config.read_config(self.project.workspace, wanted.file, Settings())
        is_wired = hooks.is_wired_earlier if is_older else hooks.is_wired
        return found is not None and is_wired(found[1], wanted)

    def guard(self, name: str) -> Check:
        spec, client, settings = self.project.spec, CLIENTS[name], self.project.settings[name]
        if not (spec and spec.enforce and name in spec.targets):
            return Check("guard", name, None, "unknown", "no guard is asked for, so zones are only words", _ENFORCE)
        if settings.hooks_off:
            return Check("guard", name, None, "fail", settings.hooks_off[0].message, settings.hooks_off[0].help)
        installed = self.project.workspace.try_read(ENTRY_POINT)
        stamp = marker.read_stamp(installed.text) if installed else None
        if stamp and is_newer(stamp.release):
            detail = f"a newer release of rolegen ({stamp.release}) wrote the guard, so it was not checked"
            return Check("guard", name, None, "unknown", detail, "upgrade rolegen")
        is_older = installed and is_other_release(installed.text, guard_files(spec)[ENTRY_POINT])
        if not self._is_wired(client.guard.hooks.for_spec(spec), bool(is_older)):
            detail = f"the guard's hooks are missing from {client.guard.hooks.file}, or were changed"
            return Check("guard", name, None, "fail", detail, "run `rolegen render`")
        if is_older:
            detail = "it is wired in, but another release of rolegen wrote it, so its files were not compared"
            return Check("guard", name, None, "unknown", detail, "run `rolegen render`")
        if self._damaged:
            return Check("guard", name, None, "fail", self._damaged, _RENDER)
        return Check("guard", name, None, "ok", f"wired into {client.guard.hooks.file}", client.guard.hooks.trust_step)
