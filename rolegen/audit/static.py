"""The checks that need only the project's files: whether each verifier can be called, and whether the guard is on."""

from collections.abc import Iterator
from functools import cached_property

from rolegen.audit.model import ADVICE_PREFIX, Check, Status, Verifier
from rolegen.clients import CLIENTS
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, is_newer
from rolegen.lint.engine import run_rules
from rolegen.project import marker
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.conditions import states_condition
from rolegen.render import hooks as hook_record
from rolegen.render.delegation import blocks
from rolegen.render.enforcement import caveats, enforcement
from rolegen.render.guard import plan_guard
from rolegen.render.plan import Plan
from rolegen.spec.targets import DEFAULT_TARGETS

_RENDER_HINT = "run `rolegen render`, with --force if the file was edited"
_ENFORCE_HINT = "keep the roles in a spec (`rolegen import` makes one) with `enforce: true`"

_LOADING_RULES = (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER, rule_ids.DUPLICATE_NAME, rule_ids.UNKNOWN_TOOL)
_DESCRIPTION_RULES = (rule_ids.TITLE_DESCRIPTION, rule_ids.VERIFIER_TRIGGER)
_DRIFT_RULES = (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE)


def _failure(verifier: Verifier, check: str, finding: Finding) -> Check:
    """Return a failed check with the finding's message, location and hint."""
    where = f"{finding.place.path}:{finding.place.line}"
    return verifier.result(check, "fail", f"{finding.message} ({where})", finding.help)


def _is_serious(rule: str, finding: Finding) -> bool:
    """Return whether a finding is severe enough to fail a check. For most rules, a warning or an error is."""
    if rule == rule_ids.STALE_RENDER:
        return True
    if rule == rule_ids.UNKNOWN_TOOL:
        return finding.severity == "error"
    return finding.severity != "note"


class StaticChecks:
    """Runs the checks on a project's files, many of them by running lint rules.

    The project's lint settings and suppressions are ignored, so a problem that lint hides is still reported.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self._findings_by_rule: dict[str, list[Finding]] = {}
        self._client_by_path = {file.source.path: file.client for file in project.files}

    def checks(self, client: str, verifiers: list[Verifier]) -> Iterator[Check]:
        """Yield the checks of one client and its verifiers. A verifier that does not load gets no further checks."""
        if not verifiers:
            yield self._no_verifier_check(client)
        guard = self._guard_check(client)
        for verifier in verifiers:
            if verifier.file is None:
                yield verifier.result("exists", "fail", f"{verifier.path} is missing", "run `rolegen render`")
                continue
            yield verifier.result("exists", "ok", verifier.path)
            loads = self._lint_check(verifier, "loads", _LOADING_RULES, "the client can load its file")
            yield loads
            if loads.status == "ok":
                yield from self._role_checks(verifier, guard)
        yield guard
        if guard.status == "ok" and self.project.spec:
            for caveat in caveats(self.project.spec, client):
                yield Check("guard-limit", client, None, "unknown", caveat)
        for advice in self.project.settings[client].advice:
            yield Check("thread-cap", client, None, "ok", f"{ADVICE_PREFIX}{advice.message}", advice.help)

    def first_finding(self, verifier: Verifier, *rules: str) -> Finding | None:
        """Return the first serious finding of these lint rules about this verifier on its client."""
        for rule in rules:
            if rule not in self._findings_by_rule:
                self._findings_by_rule[rule] = list(run_rules(self.project, [rule]))
            for finding in self._findings_by_rule[rule]:
                # A finding outside the role files, such as one in the spec, applies to every client.
                client = self._client_by_path.get(finding.place.path, verifier.client)
                if finding.role == verifier.name and client == verifier.client and _is_serious(rule, finding):
                    return finding
        return None

    def call_blocker(self, verifier: Verifier) -> Finding | None:
        """Return what stops the model from calling the verifier: a key in its header, or the client's settings."""
        if verifier.file and verifier.file.is_manual:
            message = "a key in its header stops the model from calling it"
            return Finding(verifier.file.source.place(), message, "remove that key")
        settings = self.project.settings[verifier.client]
        if blocks_every_role := settings.off + settings.unreadable:
            return blocks_every_role[0]
        return settings.hidden.get(verifier.called_as)

    def _lint_check(self, verifier: Verifier, check: str, rules: tuple[str, ...], ok_detail: str) -> Check:
        """Return a check that fails if any of the lint rules has a serious finding about the verifier."""
        finding = self.first_finding(verifier, *rules)
        return _failure(verifier, check, finding) if finding else verifier.result(check, "ok", ok_detail)

    def _no_verifier_check(self, client: str) -> Check:
        """Return the `exists` check of a client that has no verifier."""
        on_other_client = next((role for role in self.project.roles if is_verifier(role)), None)
        hint = "add a role with `kind: verifier`, or restore its file; `rolegen init` shows one"
        if on_other_client:
            how = f"add {client} to its `targets`" if on_other_client.declared else "`rolegen import` helps"
            hint = f"give `{on_other_client.name}` to {CLIENTS[client].title} too ({how}), or audit with --target"
        # If another client has a verifier, the project may use this one only for work that needs no gate.
        is_optional = client not in DEFAULT_TARGETS and not any(client in spec.targets for spec in self.project.specs)
        status: Status = "unknown" if on_other_client and is_optional else "fail"
        return Check("exists", client, None, status, "none of this client's own roles is a gate's verifier", hint)

    def _role_checks(self, verifier: Verifier, guard: Check) -> Iterator[Check]:
        """Yield the checks of a verifier whose file loads. `guard` is the `guard` check of its client."""
        if verifier.declared:
            yield self._current_check(verifier)
        yield self._callable_check(verifier)
        if delegation := self._delegation_check(verifier):
            yield delegation
        yield self._description_check(verifier)
        yield self._verdict_writable_check(verifier)
        yield self._zone_check(verifier, guard)
        format_rules = (rule_ids.MISSING_VERDICT_FORMAT,)
        yield self._lint_check(verifier, "verdict-format", format_rules, "its prompt gives the verdict's format")
        yield self._lint_check(verifier, "checklists", _DRIFT_RULES, "nothing that it copies or names is out of date")

    def _current_check(self, verifier: Verifier) -> Check:
        """Check that the verifier's file is what the spec renders to."""
        spec_problems = [problem for spec in self.project.specs for problem in spec.problems]
        if spec_problems:
            return _failure(verifier, "current", spec_problems[0])
        stale = self.first_finding(verifier, rule_ids.STALE_RENDER)
        if verifier.path not in self.project.generated:
            return verifier.result("current", "fail", f"{verifier.path} was edited by hand", _RENDER_HINT)
        is_stale = stale and any(place.path == verifier.path for place, _ in stale.related)
        if is_stale or verifier.path in self.project.imported:
            return verifier.result("current", "fail", f"{verifier.path} is older than the spec", "run `rolegen render`")
        return verifier.result("current", "ok", "its file matches the spec")

    def _callable_check(self, verifier: Verifier) -> Check:
        if blocker := self.call_blocker(verifier):
            return _failure(verifier, "callable", blocker)
        return verifier.result("callable", "ok", "nothing in the project's settings hides it")

    def _delegation_check(self, verifier: Verifier) -> Check | None:
        """Check that the main agent is told to call the verifier.

        Return None if the client reads no delegation block, and calls roles without being told to.
        """
        client, spec = CLIENTS[verifier.client], self.project.spec
        delegation_files = (
            spec.delegation if spec and verifier.declared and spec.delegates_to(verifier.declared) else ()
        )
        instructions = self.project.instructions_of(client.name)
        with_block = blocks(spec, lambda refused: None) if spec and delegation_files else {}
        read_by_client = [path for path, block in with_block.items() if client.name in block.readers]
        read_by_client = [path for path in read_by_client if with_block[path].is_loaded]
        for path in read_by_client:
            if f"`{verifier.name}`" not in self._delegation_block(path):
                detail = f"the delegation block in {path} is missing, or does not name it"
                return verifier.result("delegation", "fail", detail, _RENDER_HINT)
        if read_by_client:
            return verifier.result("delegation", "ok", f"{read_by_client[0]} says when to call it")
        if delegation_files and client.name not in DEFAULT_TARGETS:
            file = client.main_agent.delegation_file(self.project.workspace)
            file = file if file in instructions else instructions[0]
            detail = f"{ADVICE_PREFIX}{client.title} reads none of the files under `delegation`"
            return verifier.result("delegation", "ok", detail, f"add {file} to `delegation`")
        if client.main_agent.calls_only_when_asked:
            rules = (rule_ids.NEVER_DELEGATED,)
            return self._lint_check(verifier, "delegation", rules, "the project's guidelines name it")
        return None

    def _delegation_block(self, path: str) -> str:
        """Return the text of the block that render adds to a guideline file, or "" if there is none."""
        source = self.project.workspace.try_read(path)
        return "\n".join(source.lines[index] for index in block_lines(source)) if source else ""

    def _description_check(self, verifier: Verifier) -> Check:
        """Check that the description says when to call the verifier."""
        check = self._lint_check(verifier, "description", _DESCRIPTION_RULES, "its description says when to call it")
        if check.status == "ok" and verifier.file and states_condition(verifier.file.description) is None:
            detail = "its description is in a language that rolegen cannot check"
            return verifier.result("description", "unknown", detail)
        return check

    def _verdict_writable_check(self, verifier: Verifier) -> Check:
        """Check that neither the verifier's tools nor the client's settings stop it from writing its verdict."""
        file, glob = verifier.file, verifier.verdict.file
        # A hand-written verifier may write its verdict through the shell. One from a spec needs an editing tool.
        if glob and file and not file.can_edit and (verifier.declared or not file.has_shell):
            hint = _RENDER_HINT
            if not verifier.declared:
                hint = "give it a tool to write with, or have it give its verdict in its reply"
            return verifier.result("verdict-writable", "fail", f"it is read-only, so it cannot write `{glob}`", hint)
        finding = self.first_finding(verifier, rule_ids.UNWRITABLE_VERDICT)
        # A finding that points at the deny entries of another client's settings does not apply to this client.
        deny_entries = [place for _, place in self.project.settings[verifier.client].denied]
        if finding and all(place in deny_entries for place, _ in finding.related):
            return _failure(verifier, "verdict-writable", finding)
        detail = f"it can write `{glob}`" if glob else "it gives its verdict in its reply"
        return verifier.result("verdict-writable", "ok", detail)

    def _zone_check(self, verifier: Verifier, guard: Check) -> Check:
        """Check that the verifier has a zone of its own, and that edits outside it are prevented."""
        if finding := self.first_finding(verifier, rule_ids.MISSING_WRITE_SCOPE, rule_ids.OVERLAPPING_ZONES):
            return _failure(verifier, "zone", finding)
        file, declared = verifier.file, verifier.declared
        if file and not file.can_edit and not file.has_shell:
            return verifier.result("zone", "ok", "it has no tool that writes")
        level = enforcement(self.project.spec_of(declared), declared, verifier.client) if declared else "advice"
        if guard.status != "ok" or level in ("advice", "open"):
            hint = guard.help or _ENFORCE_HINT
            return verifier.result("zone", "unknown", "its zone is stated, but not enforced", hint)
        if level == "detected":
            detail = "a write outside its zone is detected when it stops, not prevented"
            return verifier.result("zone", "unknown", detail)
        return verifier.result("zone", "ok", "edits outside its zone are denied, and shell writes are detected")

    @cached_property
    def _guard_plan(self) -> Plan:
        """What a render would change in the guard and its hooks."""
        spec = self.project.spec
        assert spec
        plan = Plan(spec.workspace, spec.source.path)
        plan_guard(plan, spec, [CLIENTS[name] for name in spec.targets])
        return plan

    def _guard_check(self, client: str) -> Check:
        """Check that the guard's hooks are installed and switched on, and that its files match the spec."""
        spec, settings = self.project.spec, self.project.settings[client]
        client_hooks = CLIENTS[client].guard.hooks
        if not (spec and spec.enforce and client in spec.targets):
            detail = "the guard is not enabled, so zones are not enforced"
            return Check("guard", client, None, "unknown", detail, _ENFORCE_HINT)
        if settings.hooks_off:
            return Check("guard", client, None, "fail", settings.hooks_off[0].message, settings.hooks_off[0].help)
        installed = self.project.workspace.try_read(ENTRY_POINT)
        stamp = marker.read_stamp(installed.path, installed.text) if installed else None
        if stamp and is_newer(stamp.release):
            detail = f"a newer release of rolegen ({stamp.release}) wrote the guard, so it was not checked"
            return Check("guard", client, None, "unknown", detail, "upgrade rolegen")
        plan = self._guard_plan
        hook_files = {plan.locate(CLIENTS[name].guard.hooks.file) for name in spec.targets}
        stale = {change.path: change for change in plan.stale}
        own_file = plan.locate(client_hooks.file)
        if own_file in stale or any(error.place.path == own_file for error in plan.errors):
            detail = f"the guard's hooks are missing from {client_hooks.file}, or were changed"
            return Check("guard", client, None, "fail", detail, "run `rolegen render`")
        problems = [
            f"{path} is {'missing' if change.old is None else 'damaged or out of date'}"
            for path, change in stale.items()
            if path not in (*hook_files, hook_record.FILE)
        ]
        for problem in problems + [error.message for error in plan.errors if error.place.path not in hook_files]:
            return Check("guard", client, None, "fail", problem, _RENDER_HINT)
        if plan.upgrades:
            detail = "the guard is installed, but another release of rolegen wrote it, so its files were not checked"
            return Check("guard", client, None, "unknown", detail, "run `rolegen render`")
        detail = f"its hooks are installed in {client_hooks.file}"
        return Check("guard", client, None, "ok", detail, client_hooks.trust_step)
