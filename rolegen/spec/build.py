"""The last step of reading a spec: fill in the defaults, and check the keys and the roles against each other."""

from collections.abc import Iterator
from typing import Any

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Refusal, Related, clip, suggest
from rolegen.core.overlap import overlap
from rolegen.core.source import Excerpt
from rolegen.core.yamltree import Node
from rolegen.guard.kernel import globs
from rolegen.spec import shared, values
from rolegen.spec.client_text import prompts_by_client
from rolegen.spec.model import WRITE_KEYWORDS, Role, Spec, Verdict, one_line
from rolegen.spec.resolve import ResolvedRole
from rolegen.spec.targets import TARGETS
from rolegen.spec.values import output_folders, strings

_DEFAULT_VERDICT = Verdict(None)
# The first line of the reply of a role with `returns: review`.
_REVIEW_VERDICT = Verdict(None, "VERDICT", ("APPROVED",), ("REVISE",))


def build_role(role: ResolvedRole, spec_targets: tuple[str, ...], problems: list[Finding]) -> Role:
    """Return the finished role. Keys that contradict each other are reported in `problems`."""
    return _RoleBuilder(role, problems).build(spec_targets)


def _header_keys(client_keys: Node) -> dict[str, Any]:
    return {key: node.plain() for key, node in client_keys.members().items() if key != "omit"}


class _RoleBuilder:
    """Computes the fields of one `Role` from its keys, and reports the errors that it finds in them."""

    def __init__(self, role: ResolvedRole, problems: list[Finding]) -> None:
        self.role, self.problems = role, problems
        self.name, self.node, self.keys = role.parsed.name, role.parsed.node, role.parsed.keys

    def report(self, node: Node, message: str, help: str, rule: str = "") -> None:
        self.problems.append(Finding(node.place(), message, help, rule, role=self.name))

    def value(self, key: str, default: Any = None) -> Any:
        return self.keys[key].value if key in self.keys else default

    def build(self, spec_targets: tuple[str, ...]) -> Role:
        write, zone = self.write()
        kind = self.kind(write)
        verdict = self.verdict(kind, write, zone)
        if verdict and verdict.file and write in ("zone", "none") and verdict.file not in zone:
            # A verifier may always write its own verdict file.
            write, zone = "zone", (*zone, verdict.file)
        default_shell = write == "undecided" or (kind in ("executor", "verifier") and write != "none")
        requests = self.keys.get("requests")
        targets = self.targets(spec_targets)
        client_keys = {name: self.keys[name] for name in TARGETS if name in self.keys}
        if "rules" in self.keys and self.role.rules and not self.value("sections", True):
            hint = "name the guidelines in the prompt, or remove `sections: false`"
            self.report(self.keys["rules"], "with `sections: false`, the role is not told of its `rules`", hint)
        return Role(
            name=self.name,
            description=one_line(self.value("description", "")),
            prompt=self.role.prompt,
            prompts=self.prompts(targets),
            kind=kind,
            write=write,
            zone=zone,
            shell=self.value("shell", default_shell),
            models={client: model.text for client, model in self.role.models.items() if model.text != "inherit"},
            rules=self.role.rules,
            verdict=verdict,
            returns=self.value("returns"),
            main=self.value("main", False),
            targets=targets,
            extras={name: _header_keys(node) for name, node in client_keys.items()},
            omitted={name: strings(node.get("omit")) for name, node in client_keys.items()},
            as_written=strings(self.keys.get("as_written")),
            has_sections=self.value("sections", True),
            output=output_folders(self.keys.get("output")),
            links_from=self.value("links_from"),
            source=self.node.source,
            node=self.node,
            call_requests=tuple(strings(requests and requests.get("call"))),
            skip_requests=tuple(strings(requests and requests.get("skip"))),
        )

    def prompts(self, targets: tuple[str, ...]) -> dict[str, Excerpt]:
        try:
            return prompts_by_client(self.role.prompt, targets)
        except Refusal as refused:
            self.problems += [found._replace(role=self.name) for found in refused.findings]
            return dict.fromkeys(targets, self.role.prompt)

    def kind(self, write: str) -> str:
        kind: str = self.value("kind", "reader" if write == "none" else "executor")
        if kind == "reader" and write not in ("none", "undecided"):
            hint = "set `write: none`, or give the role another `kind`"
            self.report(self.keys["write"], "a reader must not write files", hint, rule_ids.MISSING_WRITE_SCOPE)
        if self.value("main") and kind != "coordinator":
            self.report(self.keys["main"], "only a coordinator can be the main agent", "add `kind: coordinator`")
        return kind

    def write(self) -> tuple[str, tuple[str, ...]]:
        """Return the values of `Role.write` and `Role.zone`."""
        given = strings(self.keys.get("write"))
        if not given:
            return "undecided", ()
        keywords = [value for value in given if value in WRITE_KEYWORDS]
        if len(given) == 1 and keywords:
            return keywords[0], ()
        if keywords:
            message = f"`{keywords[0]}` cannot be in a list with other values"
            example = f'["**", "!{given[-1].lstrip("!")}"]'
            hint = f"keep either `{keywords[0]}` or the globs; to allow everything except some files, write {example}"
            self.report(self.keys["write"], message, hint, rule_ids.MISSING_WRITE_SCOPE)
        elif all(glob.startswith("!") for glob in given):
            hint = 'add what the role may write, such as "**"'
            self.report(self.keys["write"], "`write` has only exclusions", hint, rule_ids.MISSING_WRITE_SCOPE)
        return "zone", tuple(dict.fromkeys(map(values.normal_glob, given)))

    def targets(self, spec_targets: tuple[str, ...]) -> tuple[str, ...]:
        """Return the clients to render the role for, in the order of the spec's `targets`."""
        listed = strings(self.keys["targets"]) if "targets" in self.keys else spec_targets
        for target in listed:
            if target not in spec_targets:
                hint = "add it to the top-level `targets`, or remove it here"
                self.report(self.keys["targets"], f"`{target}` is not among the spec's targets", hint)
        return tuple(target for target in spec_targets if target in listed)

    def verdict(self, kind: str, write: str, zone: tuple[str, ...]) -> Verdict | None:
        """Return the role's verdict settings, or None if it gives no verdict or they cannot be determined."""
        if self.value("verdict") == "none" or "verdict" in self.role.parsed.invalid_keys:
            return None
        node = self.keys.get("verdict")
        if kind != "verifier":
            if node:
                self.report(node.key or node, "only a verifier gives a verdict", "add `kind: verifier`")
            return None
        given = node.members() if node else {}
        file = self.verdict_file(given, write, zone)
        if file is None:
            return None
        default = _REVIEW_VERDICT if self.value("returns") == "review" else _DEFAULT_VERDICT
        verdict = Verdict(
            file=None if file == "reply" else values.normal_glob(file),
            key=given["key"].value if "key" in given else default.key,
            passing=strings(given.get("pass")) or default.passing,
            failing=strings(given.get("fail")) or default.failing,
        )
        self.check_verdict(verdict, write, file)
        self.check_returns(verdict, has_custom_format=bool(given.keys() - {"file"}))
        return verdict

    def verdict_file(self, given: dict[str, Node], write: str, zone: tuple[str, ...]) -> str | None:
        """Return where the verdict goes: a glob or "reply". Return None if neither `verdict` nor `write` says."""
        if "file" in given:
            return given["file"].text
        if len(zone) == 1:
            return zone[0]
        if write == "none":
            return "reply"
        if "write" in self.keys:
            message = f"it is not clear where `{clip(self.name)}` puts its verdict"
            hint = "add `verdict: {file: docs/review-*.md}`, `verdict: {file: reply}` or `verdict: none`"
            self.report(self.keys["write"], message, hint, rule_ids.MISSING_VERDICT_FORMAT)
        return None

    def check_verdict(self, verdict: Verdict, write: str, file_as_written: str) -> None:
        """Report a verdict file that the role cannot write, and words that are in both `pass` and `fail`."""
        node = self.keys.get("verdict") or self.node
        if file_as_written.startswith("!"):
            self.report(node, "a verdict file cannot be an exclusion", "remove the `!`")
        elif verdict.file and write == "none":
            hint = f"set `write: {file_as_written}`, or `file: reply`"
            message = "a role with `write: none` cannot write its verdict file"
            self.report(self.keys["write"], message, hint, rule_ids.UNWRITABLE_VERDICT)
        for word in sorted(set(verdict.passing) & set(verdict.failing)):
            self.report(node, f"`{word}` is in both `pass` and `fail`", "keep it in one list")

    def check_returns(self, verdict: Verdict, has_custom_format: bool) -> None:
        """Report a `returns` that conflicts with the verdict. Both can define the first line of the reply."""
        returns = self.value("returns")
        if returns == "review" and (verdict.file or has_custom_format):
            message = "`returns: review` cannot be combined with a verdict file or a custom verdict format"
            hint = "set `write: none` and remove `verdict`, or use `returns: report`"
            self.report(self.keys["returns"], message, hint)
        if returns == "report" and verdict.file is None:
            message = "a reply cannot start with both a result and a verdict"
            self.report(self.keys["returns"], message, "use `returns: review`")


# The whole spec


def fill_spec(spec: Spec, keys: dict[str, Node], roles: list[ResolvedRole]) -> None:
    """Set the spec's settings and roles, and append any errors to `spec.problems`.

    `keys` are the top-level keys that passed validation.
    """
    spec.keys = keys
    _fill_settings(spec, keys)
    spec.roles = [build_role(role, spec.targets, spec.problems) for role in roles]
    for role in spec.roles:
        role.is_guarded = spec.enforce
        role.output = spec.output | role.output
    if "gate" in keys:
        spec.problems += _ineffective_gate_settings(keys["gate"], spec)
        if required := keys["gate"].get("require"):
            spec.problems += _unknown_names(
                required, [role.name for role in spec.roles if role.kind == "verifier"], "verifier"
            )
    if "delegation" in keys and (listed := keys["delegation"].get("roles")):
        spec.problems += _unknown_names(listed, [role.name for role in spec.roles], "role")
    spec.problems += _duplicate_names(spec.roles)
    spec.problems += _overlapping_verdict_files(spec.roles)


def _fill_settings(spec: Spec, keys: dict[str, Node]) -> None:
    if "targets" in keys:
        listed = values.strings(keys["targets"])
        spec.targets = tuple(name for name in TARGETS if name in listed)
    if "lang" in keys:
        spec.lang = keys["lang"].value
    if "enforce" in keys:
        spec.enforce = keys["enforce"].value
    if "delegation" in keys:
        delegation = keys["delegation"]
        spec.delegation = tuple(map(values.normal_path, values.strings(delegation.get("files") or delegation)))
        spec.delegation_roles = tuple(values.strings(delegation.get("roles")))
    if "shared" in keys:
        spec.shared = shared.origins_in(keys["shared"].members())
    if "defaults" in keys:
        spec.defaults = keys["defaults"].plain() or {}
    if "output" in keys:
        spec.output = values.output_folders(keys["output"])
    if "lint" in keys:
        spec.lint = values.lint_settings(keys["lint"])
    if "gate" in keys:
        spec.gate = values.gate_settings(keys["gate"])
    if "audit" in keys:
        spec.audit = values.audit_settings(keys["audit"])
    if "verify" in keys:
        spec.verify = values.verify_settings(keys["verify"])


def _ineffective_gate_settings(gate: Node, spec: Spec) -> Iterator[Finding]:
    """Yield an error for each setting under `gate` that cannot work with the rest of the spec."""
    covers, on_stop = gate.get("covers"), gate.get("on_stop")
    if covers and all(glob.startswith("!") for glob in spec.gate.covers):
        yield Finding(covers.place(), "`covers` has only exclusions", 'add the files to cover, such as "src/**"')
    if covers and not any(role.verdict for role in spec.roles) and not spec.problems:
        hint = "give a role `kind: verifier`, without `verdict: none`"
        yield Finding(covers.place(), "`covers` is set, but no role gives a verdict", hint)
    if on_stop and on_stop.value and not covers:
        yield Finding(on_stop.place(), "`on_stop` has no effect without `covers`", "add `covers: [src/**]` beside it")
    if on_stop and on_stop.value and not spec.enforce:
        yield Finding(
            on_stop.place(), "`on_stop` has no effect without the guard", "add `enforce: true` at the top level"
        )


def _unknown_names(listed: Node, known: list[str], noun: str) -> Iterator[Finding]:
    """Yield an error for each entry of a list of names that is not in `known`."""
    for name in listed.items():
        if name.value not in known:
            yield Finding(name.place(), f"`{clip(name.value)}` is not a {noun}", suggest(name.value, known))


def _duplicate_names(roles: list[Role]) -> Iterator[Finding]:
    """Yield an error for each role that has the name of an earlier one.

    Case is ignored, because names that differ only in case would share a file on macOS and Windows.
    """
    first_by_name: dict[str, Role] = {}
    for role in roles:
        first = first_by_name.setdefault(role.name.casefold(), role)
        if first is not role:
            message, other = f"two roles are named `{clip(role.name)}`", Related(first.place(), "the other one")
            yield Finding(role.place(), message, "rename one of them", related=(other,))
    first_on_client: dict[tuple[str, str], Role] = {}
    for role in first_by_name.values():
        for client in role.targets:
            name = role.name_on(client)
            first = first_on_client.setdefault((client, name), role)
            if first is not role:
                message = f"`{first.name}` and `{role.name}` are both named `{clip(name)}` on `{client}`"
                yield Finding(role.place(client, "name"), message, "rename one of them", role=role.name)


def _overlapping_verdict_files(roles: list[Role]) -> list[Finding]:
    """Return an error for each verifier whose verdict glob can match the same file as another verifier's.

    Two globs can overlap only if the prefix of one (its text before the first wildcard) starts with the prefix of the
    other. Sorting by prefix puts those next to each other, so that not every pair has to be compared.
    """
    owners = [(globs.literal_start(role.verdict_file), role.verdict_file, role) for role in roles if role.verdict_file]
    owners.sort(key=lambda owner: owner[0])
    found: dict[Role, Finding] = {}
    for index, (prefix, file, role) in enumerate(owners):
        for position in range(index + 1, len(owners)):
            other_prefix, other_file, other = owners[position]
            if not other_prefix.startswith(prefix):
                break
            if other not in found and overlap(file, other_file):
                found[other] = Finding(
                    other.place("write"),
                    f"the verdict files of `{other.name}` and `{role.name}` overlap",
                    "only one role may write a verdict file: give each verifier its own folder or file name prefix",
                    rule_ids.OVERLAPPING_ZONES,
                    role=other.name,
                    related=(Related(role.place("write"), f"`{role.name}` writes its verdict to `{file}`"),),
                )
    return list(found.values())
