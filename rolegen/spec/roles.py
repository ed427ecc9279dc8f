"""Turn one role's YAML into a `Role`: fill in the defaults and check the keys against each other."""

import os
import posixpath
from typing import Any

from rolegen.core.findings import Finding, Refusal, clip, suggest
from rolegen.core.source import Excerpt, Source, to_lf
from rolegen.core.yamltree import Node
from rolegen.prose.markdown import trim_blank_lines
from rolegen.spec import values
from rolegen.spec.model import WRITE_WORDS, Role, RuleRef, Spec, Verdict, place_of
from rolegen.spec.references import Referenced
from rolegen.spec.targets import TARGETS


def strings(node: Node | None) -> tuple[str, ...]:
    return tuple(item.value for item in node.items()) if node else ()


def folders(node: Node | None) -> dict[str, str]:
    return {name: values.normal_path(path) or "." for name, path in node.plain().items()} if node else {}


class RoleReader:
    """Reads a role from `keys`: those of its keys that passed validation. Faults go to `spec.problems`."""

    def __init__(self, spec: Spec, files: Referenced, source: Source, name: str, node: Node, bad: set[str]):
        self.spec, self.files, self.source, self.name, self.node = spec, files, source, name, node
        self.keys = {key: value for key, value in node.members().items() if key not in bad}

    def fault(self, node: Node, message: str, help: str, rule: str = "") -> None:
        self.spec.problems.append(Finding(place_of(self.source, node), message, help, rule, role=self.name))

    def value(self, key: str, default: Any = None) -> Any:
        return self.keys[key].value if key in self.keys else default

    def read(self, tiers: dict[str, Node]) -> Role:
        write, zone = self.write()
        kind = self.value("kind", "reader" if write == "none" else "executor")
        if kind == "reader" and write not in ("none", "undecided"):
            hint = "say `write: none`, or give the role another `kind`"
            self.fault(self.keys["write"], "a reader writes nothing", hint, "missing-write-scope")
        if self.value("main") and kind != "coordinator":
            self.fault(self.keys["main"], "only a coordinator can be the main agent", "add `kind: coordinator`")
        verdict = self.verdict(kind, write, zone)
        if verdict and verdict.file and write in ("zone", "none") and verdict.file not in zone:
            write, zone = "zone", (*zone, verdict.file)
        needs_shell = write == "undecided" or (kind in ("executor", "verifier") and write != "none")
        return Role(
            name=self.name,
            description=self.description(),
            prompt=self.prompt(),
            kind=kind,
            write=write,
            zone=zone,
            shell=self.value("shell", needs_shell),
            models=self.models(tiers),
            rules=tuple(map(self.rule, self.keys["rules"].items())) if "rules" in self.keys else (),
            verdict=verdict,
            returns=self.value("returns"),
            main=self.value("main", False),
            targets=self.targets(),
            extras={name: self.keys[name].plain() for name in TARGETS if name in self.keys},
            output=folders(self.keys.get("output")),
            links_from=self.value("links_from"),
            source=self.source,
            node=self.node,
        )

    def description(self) -> str:
        self.check_uncut("description", "title-description")
        return values.one_line(self.value("description", ""))

    def check_uncut(self, key: str, rule: str = "") -> None:
        """`fix #12` is `fix` to YAML. A real comment has a space after its `#`."""
        node = self.keys.get(key)
        if node and not node.style:
            rest = self.source.lines[node.end_line - 1][node.end_column - 1 :].strip()
            if rest.startswith("#") and rest[1:2].strip():
                self.fault(node, f"YAML drops `{clip(rest)}` as a comment", "put the value in quotes", rule)

    def write(self) -> tuple[str, tuple[str, ...]]:
        given = strings(self.keys.get("write"))
        if not given:
            return "undecided", ()
        words = [word for word in given if word in WRITE_WORDS]
        if len(given) == 1 and words:
            return words[0], ()
        if words:
            hint = f'keep either the word or the globs (for "all but", write ["**", "!{given[-1].lstrip("!")}"])'
            self.fault(self.keys["write"], f"`{words[0]}` cannot share a list", hint, "missing-write-scope")
        elif all(glob.startswith("!") for glob in given):
            hint = 'add what the role may write, such as "**"'
            self.fault(self.keys["write"], "the zone only excludes", hint, "missing-write-scope")
        return "zone", tuple(dict.fromkeys(map(values.normal_glob, given)))

    def prompt(self) -> Excerpt:
        written = [key for key in ("prompt", "prompt_file") if self.node.get(key)]
        if len(written) != 1:
            message = "has both `prompt` and `prompt_file`" if written else "has no prompt"
            hint = "keep one of them" if written else "add `prompt:` with its instructions, or `prompt_file:`"
            self.fault(self.node.key or self.node, f"`{clip(self.name)}` {message}", hint)
        elif node := self.keys.get("prompt"):
            self.check_uncut("prompt")
            first_line = node.line + (node.style in ("|", ">"))
            return Excerpt(trim_blank_lines(to_lf(node.value)), self.source, first_line, node.end_line)
        elif node := self.keys.get("prompt_file"):
            try:
                return self.files.prompt(self.prompt_path(node.value), place_of(self.source, node))
            except Refusal as refused:
                self.spec.problems += refused.findings
        return Excerpt("", self.source, self.node.line)

    def prompt_path(self, path: str) -> str:
        """From the project root; failing that, from the folder of the role's own file."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(self.source.path), path))
        root = self.spec.root
        is_beside = beside != path and not os.path.exists(root / path) and os.path.exists(root / beside)
        return beside if is_beside else posixpath.normpath(path)

    def rule(self, node: Node) -> RuleRef:
        embed = node.get("embed")
        file, _, heading = (embed or node).value.partition("#")
        file, heading = posixpath.normpath(file.strip()), heading.strip()
        place = place_of(self.source, embed or node)
        try:
            return RuleRef(file, heading, self.files.section(file, heading, place) if embed else None, place)
        except Refusal as refused:
            self.spec.problems += [f._replace(rule="broken-reference", role=self.name) for f in refused.findings]
            return RuleRef(file, heading, "", place)

    def models(self, tiers: dict[str, Node]) -> dict[str, str]:
        node = self.keys.get("model")
        if node is None or node.value == "inherit":
            return {}
        if isinstance(node.value, str):
            if node.value not in tiers:
                by_client = f"model ids differ by client: write `model: {{claude: {clip(node.value)}}}`"
                hint = suggest(node.value, [*tiers, "inherit"]) if tiers else by_client
                self.fault(node, f"`{clip(node.value)}` is not a name under `models`", hint)
                return {}
            node = tiers[node.value]
        return {client: model.text for client, model in node.members().items() if model.text != "inherit"}

    def targets(self) -> tuple[str, ...]:
        own = strings(self.keys.get("targets")) or self.spec.targets
        for extra in [target for target in own if target not in self.spec.targets]:
            hint = "a role can only narrow the top-level `targets`: add it there"
            self.fault(self.keys["targets"], f"`{extra}` is not among the spec's targets", hint)
        return tuple(target for target in self.spec.targets if target in own)

    def verdict(self, kind: str, write: str, zone: tuple[str, ...]) -> Verdict | None:
        node = self.keys.get("verdict")
        if node and node.value != "none" and kind != "verifier":
            self.fault(node.key or node, "only a verifier gives a verdict", "add `kind: verifier`")
        if kind != "verifier" or self.value("verdict") == "none" or (self.node.get("verdict") and not node):
            return None
        given = node.members() if node else {}
        file = given["file"].value if "file" in given else zone[0] if len(zone) == 1 else None
        if file is None and write != "none":
            if "write" in self.keys:
                message = f"it is not clear where `{clip(self.name)}` puts its verdict"
                hint = "add `verdict: {file: docs/review-*.md}`, `verdict: {file: reply}` or `verdict: none`"
                self.fault(self.keys["write"], message, hint, "missing-verdict-format")
            return None
        if file and file.startswith("!"):
            self.fault(node or self.node, "a verdict file cannot be an exclusion", "remove the `!`")
        elif file not in (None, "reply") and write == "none":
            hint = f"say `write: {file}`, or `file: reply`"
            self.fault(self.keys["write"], "`write: none` forbids the verdict file", hint, "unwritable-verdict")
        usual = (
            Verdict(None, "VERDICT", ("APPROVED",), ("REVISE",)) if self.value("returns") == "review" else Verdict(None)
        )
        if self.value("returns") == "review" and (file not in (None, "reply") or given.keys() - {"file"}):
            hint = "say `write: none` and leave `verdict` out, or use `returns: report`"
            self.fault(self.keys["returns"], "`returns: review` is a replied verdict with a form of its own", hint)
        verdict = Verdict(
            None if file in (None, "reply") else values.normal_glob(str(file)),
            given["key"].value if "key" in given else usual.key,
            strings(given.get("pass")) or usual.passing,
            strings(given.get("fail")) or usual.failing,
        )
        if self.value("returns") == "report" and verdict.file is None:
            self.fault(
                self.keys["returns"], "a reply cannot start with both a result and a verdict", "use `returns: review`"
            )
        for both in sorted(set(verdict.passing) & set(verdict.failing)):
            self.fault(node or self.node, f"`{both}` both passes and fails", "keep it in one list")
        return verdict
