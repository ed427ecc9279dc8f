"""Turn one resolved role into a `Role`: fill in the defaults and check the keys against each other."""

from typing import Any

from rolegen.core import rule_ids
from rolegen.core.findings import Finding, clip
from rolegen.core.yamltree import Node
from rolegen.spec import values
from rolegen.spec.model import WRITE_WORDS, Role, Verdict
from rolegen.spec.resolve import ResolvedRole
from rolegen.spec.settings import folders, strings
from rolegen.spec.targets import TARGETS

_USUAL_VERDICT = Verdict(None)
_REVIEW_VERDICT = Verdict(None, "VERDICT", ("APPROVED",), ("REVISE",))


def build_role(role: ResolvedRole, spec_targets: tuple[str, ...], problems: list[Finding]) -> Role:
    return _RoleBuilder(role, problems).build(spec_targets)


class _RoleBuilder:
    def __init__(self, role: ResolvedRole, problems: list[Finding]) -> None:
        self.role, self.problems = role, problems
        self.name, self.node, self.keys = role.parsed.name, role.parsed.node, role.parsed.keys

    def fault(self, node: Node, message: str, help: str, rule: str = "") -> None:
        self.problems.append(Finding(node.place(), message, help, rule, role=self.name))

    def value(self, key: str, default: Any = None) -> Any:
        return self.keys[key].value if key in self.keys else default

    def build(self, spec_targets: tuple[str, ...]) -> Role:
        write, zone = self.write()
        kind = self.kind(write)
        verdict = self.verdict(kind, write, zone)
        if verdict and verdict.file and write in ("zone", "none") and verdict.file not in zone:
            write, zone = "zone", (*zone, verdict.file)
        needs_shell = write == "undecided" or (kind in ("executor", "verifier") and write != "none")
        return Role(
            name=self.name,
            description=values.one_line(self.value("description", "")),
            prompt=self.role.prompt,
            kind=kind,
            write=write,
            zone=zone,
            shell=self.value("shell", needs_shell),
            models={client: model.text for client, model in self.role.models.items() if model.text != "inherit"},
            rules=self.role.rules,
            verdict=verdict,
            returns=self.value("returns"),
            main=self.value("main", False),
            targets=self.targets(spec_targets),
            extras={name: self.keys[name].plain() for name in TARGETS if name in self.keys},
            output=folders(self.keys.get("output")),
            links_from=self.value("links_from"),
            source=self.node.source,
            node=self.node,
        )

    def kind(self, write: str) -> str:
        kind: str = self.value("kind", "reader" if write == "none" else "executor")
        if kind == "reader" and write not in ("none", "undecided"):
            hint = "say `write: none`, or give the role another `kind`"
            self.fault(self.keys["write"], "a reader writes nothing", hint, rule_ids.MISSING_WRITE_SCOPE)
        if self.value("main") and kind != "coordinator":
            self.fault(self.keys["main"], "only a coordinator can be the main agent", "add `kind: coordinator`")
        return kind

    def write(self) -> tuple[str, tuple[str, ...]]:
        given = strings(self.keys.get("write"))
        if not given:
            return "undecided", ()
        words = [word for word in given if word in WRITE_WORDS]
        if len(given) == 1 and words:
            return words[0], ()
        if words:
            hint = f'keep either the word or the globs (for "all but", write ["**", "!{given[-1].lstrip("!")}"])'
            self.fault(self.keys["write"], f"`{words[0]}` cannot share a list", hint, rule_ids.MISSING_WRITE_SCOPE)
        elif all(glob.startswith("!") for glob in given):
            hint = 'add what the role may write, such as "**"'
            self.fault(self.keys["write"], "the zone only excludes", hint, rule_ids.MISSING_WRITE_SCOPE)
        return "zone", tuple(dict.fromkeys(map(values.normal_glob, given)))

    def targets(self, spec_targets: tuple[str, ...]) -> tuple[str, ...]:
        own = strings(self.keys["targets"]) if "targets" in self.keys else spec_targets
        for target in own:
            if target not in spec_targets:
                hint = "a role can only narrow the top-level `targets`: add it there"
                self.fault(self.keys["targets"], f"`{target}` is not among the spec's targets", hint)
        return tuple(target for target in spec_targets if target in own)

    def verdict(self, kind: str, write: str, zone: tuple[str, ...]) -> Verdict | None:
        if self.value("verdict") == "none" or "verdict" in self.role.parsed.faulty:
            return None
        node = self.keys.get("verdict")
        if kind != "verifier":
            if node:
                self.fault(node.key or node, "only a verifier gives a verdict", "add `kind: verifier`")
            return None
        given = node.members() if node else {}
        file = self.verdict_file(given, write, zone)
        if file is None:
            return None
        usual = _REVIEW_VERDICT if self.value("returns") == "review" else _USUAL_VERDICT
        verdict = Verdict(
            file=None if file == "reply" else values.normal_glob(file),
            key=given["key"].value if "key" in given else usual.key,
            passing=strings(given.get("pass")) or usual.passing,
            failing=strings(given.get("fail")) or usual.failing,
        )
        self.check_verdict(verdict, write, file)
        self.check_returns(verdict, has_own_form=bool(given.keys() - {"file"}))
        return verdict

    def verdict_file(self, given: dict[str, Node], write: str, zone: tuple[str, ...]) -> str | None:
        """A glob or `reply`; None where nothing says which."""
        if "file" in given:
            return given["file"].text
        if len(zone) == 1:
            return zone[0]
        if write == "none":
            return "reply"
        if "write" in self.keys:
            message = f"it is not clear where `{clip(self.name)}` puts its verdict"
            hint = "add `verdict: {file: docs/review-*.md}`, `verdict: {file: reply}` or `verdict: none`"
            self.fault(self.keys["write"], message, hint, rule_ids.MISSING_VERDICT_FORMAT)
        return None

    def check_verdict(self, verdict: Verdict, write: str, written_file: str) -> None:
        node = self.keys.get("verdict") or self.node
        if written_file.startswith("!"):
            self.fault(node, "a verdict file cannot be an exclusion", "remove the `!`")
        elif verdict.file and write == "none":
            hint = f"say `write: {written_file}`, or `file: reply`"
            self.fault(self.keys["write"], "`write: none` forbids the verdict file", hint, rule_ids.UNWRITABLE_VERDICT)
        for both in sorted(set(verdict.passing) & set(verdict.failing)):
            self.fault(node, f"`{both}` both passes and fails", "keep it in one list")

    def check_returns(self, verdict: Verdict, has_own_form: bool) -> None:
        returns = self.value("returns")
        if returns == "review" and (verdict.file or has_own_form):
            hint = "say `write: none` and leave `verdict` out, or use `returns: report`"
            self.fault(self.keys["returns"], "`returns: review` is a replied verdict with a form of its own", hint)
        if returns == "report" and verdict.file is None:
            message = "a reply cannot start with both a result and a verdict"
            self.fault(self.keys["returns"], message, "use `returns: review`")
