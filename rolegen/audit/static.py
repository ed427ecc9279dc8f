"""The checks that need only the project's files: whether each verifier can be called, and whether the guard is on."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from rolegen.audit.model import ADVICE_PREFIX, Check, Status, Verifier
from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.clients.guidelines import LoadedFile
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, clip, is_newer
from rolegen.guard.kernel import globs
from rolegen.guard.kernel.zones import Zones
from rolegen.lint.engine import run_rules
from rolegen.project import marker
from rolegen.project.block import block_lines
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_verifier
from rolegen.prose.conditions import states_condition
from rolegen.render.delegation import planned_text
from rolegen.render.enforcement import caveats, enforcement
from rolegen.render.guard import FOLDER as GUARD_FOLDER
from rolegen.render.guard import plan_guard
from rolegen.render.hooks import RECORD_FILE
from rolegen.render.plan import Plan
from rolegen.spec.targets import DEFAULT_TARGETS

_RENDER_HINT = "run `rolegen render`; it stops and says so if it would overwrite an edit"
_EDITED_HINT = "rolegen generates this file: `rolegen render --diff` shows what was edited, and `--force` undoes that"
_ENFORCE_HINT = "keep the roles in a spec (`rolegen import` makes one) with `enforce: true`"

_DESCRIPTION_RULES = (rule_ids.TITLE_DESCRIPTION, rule_ids.VERIFIER_TRIGGER)
# The checks that are only lint rules, and what each says if they find nothing.
_LINT_CHECKS = {
    "header": (
        (rule_ids.UNLOADABLE_ROLE, rule_ids.MISREAD_HEADER, rule_ids.DUPLICATE_NAME),
        "the client reads its header as it was meant",
    ),
    "tools": ((rule_ids.UNRUNNABLE_COMMAND,), "it gets what its prompt needs"),
    "verdict-format": ((rule_ids.MISSING_VERDICT_FORMAT,), "its prompt gives the verdict's format"),
    "checklists": (
        (rule_ids.CHECKLIST_DRIFT, rule_ids.STALE_REFERENCE, rule_ids.BROKEN_REFERENCE),
        "nothing that it copies or names is out of date",
    ),
}


def instruction(project: Project, verifier: Verifier) -> LoadedFile | None:
    """Return the text in the main agent's guidelines that names the verifier: a whole delegation block, or a line."""
    # Where a block should do it, a word such as "verifier" elsewhere in the guidelines is not taken for the role.
    edge = "`" if _delegation_files(project, verifier) else ""
    name = re.compile(rf"(?<![\w-]){edge}{re.escape(verifier.called_as)}{edge}(?![\w-])", re.IGNORECASE)
    found = []
    for path, text in project.main_agent_text(verifier.client).files:
        block = _block_in(project, path)
        if name.search(block) and _words(block) in _words(text):
            return LoadedFile(path, block)
        found += [LoadedFile(path, line) for line in text.split("\n") if name.search(line) and line not in block]
    return next(iter(found), None)


def _words(text: str) -> str:
    """Return a text without what a client may drop from it: comments, and the space around them."""
    return " ".join(re.sub(r"<!--[^<>]*-->", " ", text).split())


def _delegation_files(project: Project, verifier: Verifier) -> tuple[str, ...]:
    """Return the files whose delegation block should name the verifier."""
    spec = project.spec
    return spec.delegation if spec and verifier.declared and spec.delegates_to(verifier.declared) else ()


def _block_in(project: Project, path: str) -> str:
    source = project.workspace.try_read(path)
    return "\n".join(source.lines[index] for index in block_lines(source)[1:-1]).strip() if source else ""


def _described(finding: Finding) -> str:
    return f"{finding.message} ({finding.place.path}:{finding.place.line})"


def _failure(verifier: Verifier, check: str, finding: Finding) -> Check:
    return verifier.result(check, "fail", _described(finding), finding.help)


def _is_certain(setting: Finding) -> bool:
    """Return whether a setting stops every call. One that does so only for some models is a warning."""
    return setting.severity != "warning"


class StaticChecks:
    """Runs the checks on a project's files, many of them by running lint rules.

    The project's lint settings and suppressions are ignored, so a problem that lint hides is still reported.
    """

    def __init__(self, project: Project, verifiers: list[Verifier]) -> None:
        self.project = project
        names = {verifier.name for verifier in verifiers}
        linted = replace(project, is_checked=lambda role: role.name in names)
        self._findings = cache(lambda rule: list(run_rules(linted, [rule])))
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
            loads = self._loads_check(verifier, verifier.file)
            yield loads
            if loads.status != "fail":
                yield from self._role_checks(verifier, verifier.file, guard)
        settings = self.project.settings[client]
        if not any(map(_is_certain, settings.off)):
            for problem in settings.off + settings.unreadable:
                yield Check("settings", client, None, "fail", _described(problem), problem.help)
        yield guard
        if guard.status == "ok" and self.project.spec:
            for caveat in caveats(self.project.spec, client):
                yield Check("guard-limit", client, None, "unknown", caveat)
        for advice in settings.advice:
            yield Check("thread-cap", client, None, "ok", f"{ADVICE_PREFIX}{advice.message}", advice.help)

    def first_finding(self, verifier: Verifier, *rules: str) -> Finding | None:
        """Return the first serious finding of these lint rules about this verifier on its client."""
        for rule in rules:
            for finding in self._findings(rule):
                if finding.role != verifier.name or finding.severity == "note":
                    continue
                # A finding in the spec applies to the clients that it names, or else to all.
                named = [name for name, client in CLIENTS.items() if client.title in finding.message]
                owner = self._client_by_path.get(finding.place.path)
                if verifier.client in ([owner] if owner else named or CLIENTS):
                    return finding
        return None

    def call_blocker(self, verifier: Verifier) -> Finding | None:
        """Return what stops the model from calling the verifier: a key in its header, or the client's settings."""
        if verifier.file and verifier.file.is_manual:
            message = "a key in its header stops the model from calling it"
            return Finding(verifier.file.source.place(), message, "remove that key")
        settings = self.project.settings[verifier.client]
        return next(filter(_is_certain, settings.off), settings.hidden.get(verifier.called_as))

    def _is_stale(self, path: str) -> bool:
        """Return whether `render` would change the file."""
        return any(place.path == path for each in self._findings(rule_ids.STALE_RENDER) for place, _ in each.related)

    def _is_edited(self, verifier: Verifier) -> bool:
        return verifier.declared is not None and verifier.path not in self.project.generated

    def _lint_check(self, verifier: Verifier, check: str, rules: tuple[str, ...], ok_detail: str) -> Check:
        """Return a check that fails if any of the lint rules has a serious finding about the verifier."""
        finding = self.first_finding(verifier, *rules)
        return _failure(verifier, check, finding) if finding else verifier.result(check, "ok", ok_detail)

    def _no_verifier_check(self, client: str) -> Check:
        """Return the `exists` check of a client that has no verifier."""
        on_other_client = next((role for role in self.project.roles if is_verifier(role)), None)
        hint = "run `rolegen init` to add one, or `rolegen init --verifier ROLE` to give the job to one of your roles"
        if on_other_client:
            how = (
                f"add {client} to its `targets`" if isinstance(on_other_client, SpecRole) else "`rolegen import` helps"
            )
            hint = f"give `{on_other_client.name}` to {CLIENTS[client].title} too ({how}), or audit with --target"
        # If another client has a verifier, the project may use this one only for work that needs no gate.
        is_optional = client not in DEFAULT_TARGETS and not any(client in spec.targets for spec in self.project.specs)
        status: Status = "unknown" if on_other_client and is_optional else "fail"
        return Check("exists", client, None, status, "none of this client's own roles is a verifier", hint)

    def _loads_check(self, verifier: Verifier, file: RoleFile) -> Check:
        """Check that the client offers the verifier under its name, and can start it."""
        neighbours = [other for other in self.project.files if other.client == file.client and other is not file]
        for culprit in (file, *(other for other in neighbours if other.stops_client)):
            for defect in culprit.defects:
                has_no_tool = (defect.rule, defect.severity) == (rule_ids.UNKNOWN_TOOL, "error")
                if has_no_tool or (defect.rule == rule_ids.UNLOADABLE_ROLE and defect.severity in (None, "error")):
                    is_edited = culprit is file and self._is_edited(verifier)
                    return _failure(verifier, "loads", defect._replace(help=_EDITED_HINT) if is_edited else defect)
        if file.name != verifier.called_as:
            return verifier.result("loads", "fail", f"{verifier.path} gives it the name `{file.name}`", _EDITED_HINT)
        if finding := self.first_finding(verifier, rule_ids.UNLOADABLE_ROLE):  # such as a model that needs a gateway
            return verifier.result("loads", "unknown", finding.message)
        if self.first_finding(verifier, rule_ids.DUPLICATE_NAME):
            return verifier.result("loads", "unknown", "another agent has its name, and may be called in its place")
        if "name" in (file.key_on(each.place.line) for each in file.defects if each.rule == rule_ids.MISREAD_HEADER):
            return verifier.result("loads", "unknown", "the client misreads its name")
        return verifier.result("loads", "ok", "the client can load its file")

    def _role_checks(self, verifier: Verifier, file: RoleFile, guard: Check) -> Iterator[Check]:
        """Yield the checks of a verifier whose file loads. `guard` is the `guard` check of its client."""
        if verifier.declared:
            yield self._current_check(verifier)
        yield self._callable_check(verifier)
        description = self._lint_check(verifier, "description", _DESCRIPTION_RULES, "it says when to call the role")
        loaded = str(file.values.get("description") or "")
        if loaded and not any(map(str.isalpha, loaded)):  # such as `>-`, taken as text
            detail = f"the client loads it as `{clip(loaded)}`, which does not say when to call it"
            description = verifier.result("description", "fail", detail, "write it on one line, after the key")
        elif description.status == "ok" and states_condition(file.description) is None:
            description = verifier.result("description", "unknown", "it is in a language that rolegen cannot check")
        if delegation := self._delegation_check(verifier, description):
            yield delegation
        yield description
        yield self._verdict_writable_check(verifier, file, guard)
        yield self._zone_check(verifier, file, guard)
        for check, (rules, ok_detail) in _LINT_CHECKS.items():
            yield self._lint_check(verifier, check, rules, ok_detail)

    def _current_check(self, verifier: Verifier) -> Check:
        """Check that the verifier's file is what the spec renders to."""
        spec_problems = [problem for spec in self.project.specs for problem in spec.problems]
        if spec_problems:
            return _failure(verifier, "current", spec_problems[0])
        if self._is_edited(verifier):
            return verifier.result("current", "fail", f"{verifier.path} was edited by hand", _EDITED_HINT)
        if self._is_stale(verifier.path) or verifier.path in self.project.imported:
            return verifier.result("current", "fail", f"{verifier.path} is older than the spec", "run `rolegen render`")
        return verifier.result("current", "ok", "its file matches the spec")

    def _callable_check(self, verifier: Verifier) -> Check:
        if blocker := self.call_blocker(verifier):
            return _failure(verifier, "callable", blocker)
        settings = self.project.settings[verifier.client]
        if settings.off or settings.unreadable:
            detail = "that depends on the model" if settings.off else "the client's settings cannot be read"
            return verifier.result("callable", "unknown", detail)
        return verifier.result("callable", "ok", "nothing in the project's settings hides it")

    def _delegation_check(self, verifier: Verifier, description: Check) -> Check | None:
        """Check that the main agent is told to call the verifier. Return None if its description alone does that."""
        project, client = self.project, CLIENTS[verifier.client]
        if found := instruction(project, verifier):
            return verifier.result("delegation", "ok", f"{client.title} reads {found.path}, which names it")
        loaded, paths = project.main_agent_text(client.name), _delegation_files(project, verifier)
        for path in paths:
            is_missing = not project.workspace.is_file(path)
            text = planned_text(project.spec, client.name) if project.spec and is_missing else loaded
            # A block that starts with `@` only imports another file.
            if text.why_not(path) is None and not _block_in(project, path).startswith("@"):
                detail = f"the delegation block in {path} is missing, or does not name it"
                return verifier.result("delegation", "fail", detail, _RENDER_HINT)
        for path in paths:
            if (cause := loaded.why_not(path)) and cause in loaded.left_out.values():
                detail = f"the lines that ask for it do not reach the main agent: {cause.reason}"
                move = "run `rolegen render`, which moves them to where they are read"
                return verifier.result("delegation", "fail", detail, move if self._is_stale(path) else cause.hint)
        if client.main_agent.calls_only_when_asked and not paths:
            rules = (rule_ids.NEVER_DELEGATED,)
            return self._lint_check(verifier, "delegation", rules, "a skill or a subfolder's guidelines name it")
        file = client.main_agent.delegation_file(project.workspace)
        hint = f"add {file} to `delegation` in the spec, and run `rolegen render`"
        if not verifier.declared:
            hint = f'add to {file}: "Before you report work as done, call `{verifier.called_as}`."'
        detail = f"{client.title} reads none of the files under `delegation`"
        if not client.main_agent.calls_only_when_asked:
            if description.status != "fail" or client.main_agent.people_pick_roles:
                return verifier.result("delegation", "unknown", ADVICE_PREFIX + detail, hint) if paths else None
            detail = "neither a guideline nor its description says when to call it"
        return verifier.result("delegation", "fail", detail, hint)

    def _verdict_writable_check(self, verifier: Verifier, file: RoleFile, guard: Check) -> Check:
        """Check that the verifier's tools, the client's settings and the guard all let it write its verdict."""
        glob = verifier.verdict.file
        if glob and not file.can_edit and not file.has_shell:
            hint = "give it a tool to write with, or have it give its verdict in its reply"
            hint = _EDITED_HINT if self._is_edited(verifier) else hint
            return verifier.result("verdict-writable", "fail", f"it is read-only, so it cannot write `{glob}`", hint)
        if glob and file.is_isolated:
            detail = f"with `isolation` it writes `{glob}` in another checkout"
            return verifier.result("verdict-writable", "fail", detail, "remove `isolation`")
        finding = self.first_finding(verifier, rule_ids.UNWRITABLE_VERDICT)
        # A finding that points at the deny entries of another client's settings does not apply to this client.
        deny_entries = [place for _, place in self.project.settings[verifier.client].denied]
        if finding and all(place in deny_entries for place, _ in finding.related):
            return _failure(verifier, "verdict-writable", finding)
        if glob and guard.status == "fail" and (obstacle := self._guard_obstacle(verifier, globs.fill(glob, "any"))):
            return obstacle
        detail = f"it can write `{glob}`" if glob else "it gives its verdict in its reply"
        return verifier.result("verdict-writable", "ok", detail)

    def _guard_obstacle(self, verifier: Verifier, verdict: str) -> Check | None:
        """Return the `verdict-writable` check if a faulty guard is in the way. One that cannot run blocks all edits."""
        workspace, client = self.project.workspace, verifier.client
        hooks = workspace.try_read(CLIENTS[client].guard.hooks.file)
        if self.project.settings[client].hooks_off or not hooks or GUARD_FOLDER not in hooks.text:
            return None
        files = [change for change in self._guard_plan.stale if change.path.startswith(f"{GUARD_FOLDER}/")]
        try:
            is_denied = bool(Zones.load(str(workspace.root)).denial_reason(verifier.name, verdict))
            can_run = all(change.old is not None for change in files)
        except (OSError, ValueError):
            is_denied, can_run = False, False
        if not can_run or (is_denied and self._current_check(verifier).status == "ok"):
            effect = "denies it that file" if can_run else "cannot run, so no agent can write a file"
            detail = f"the guard, rolegen's hook, {effect}"
            return verifier.result("verdict-writable", "fail", detail, _RENDER_HINT)
        doubt = "the guard's program was changed, and blocks every edit if it cannot run"
        return verifier.result("verdict-writable", "unknown", doubt) if files else None

    def _zone_check(self, verifier: Verifier, file: RoleFile, guard: Check) -> Check:
        """Check that the verifier has a zone of its own, and that edits outside it are prevented."""
        if finding := self.first_finding(verifier, rule_ids.MISSING_WRITE_SCOPE, rule_ids.OVERLAPPING_ZONES):
            return _failure(verifier, "zone", finding)
        declared = verifier.declared
        if not file.can_edit and not file.has_shell:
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
            detail = f"{ADVICE_PREFIX}the guard is not enabled, so zones are not enforced"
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
            if path not in (*hook_files, RECORD_FILE)
        ]
        for problem in problems + [error.message for error in plan.errors if error.place.path not in hook_files]:
            return Check("guard", client, None, "fail", problem, _RENDER_HINT)
        if plan.upgrades:
            detail = "the guard is installed, but another release of rolegen wrote it, so its files were not checked"
            return Check("guard", client, None, "unknown", detail, "run `rolegen render`")
        detail = f"its hooks are installed in {client_hooks.file}"
        return Check("guard", client, None, "ok", detail, client_hooks.trust_step)
