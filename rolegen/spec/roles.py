"""Turn one resolved role into a `Role`: fill in the defaults and check the keys against each other."""

from typing import Any

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Refusal, clip
from rolegen.core.source import Excerpt
from rolegen.core.yamltree import Node
from rolegen.spec import values
from rolegen.spec.client_text import prompts_by_client
from rolegen.spec.model import WRITE_KEYWORDS, Role, Verdict, one_line
from rolegen.spec.resolve import ResolvedRole
from rolegen.spec.settings import output_folders, strings
from rolegen.spec.targets import TARGETS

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
