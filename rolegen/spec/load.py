"""Find a spec and read it whole, collecting every fault on the way."""

from collections import defaultdict
from pathlib import Path

from rolegen.core import tree
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Place, Refusal, Related, clip, refusal, suggest
from rolegen.core.overlap import overlap
from rolegen.core.source import MAX_BYTES, Source, read_source
from rolegen.core.yamltree import Node
from rolegen.runtime.kernel import globs
from rolegen.spec import definition, settings, syntax, values
from rolegen.spec.model import SPEC_NAMES, Role, Spec, VerifySettings, place_of
from rolegen.spec.references import Referenced
from rolegen.spec.roles import RoleReader, folders, strings
from rolegen.spec.shapes import Shape, validate
from rolegen.spec.targets import DEFAULT_TARGETS, TARGETS

# What makes render refuse these keys is a finding to the linter.
_RULE_OF_KEY = {"write": "missing-write-scope", "description": "title-description"}


def spec_in(folder: Path) -> Path | None:
    found = [folder / name for name in SPEC_NAMES if (folder / name).is_file()]
    if len(found) > 1:
        raise refusal(f"{folder} has both {' and '.join(SPEC_NAMES)}", "merge them into one")
    return found[0] if found else None


def find_spec(start: Path) -> Path | None:
    return next(filter(None, map(spec_in, tree.ancestors(start))), None)


def read_spec(path: Path, home: Path | None = None) -> Spec:
    """Read a spec, or a file that holds one role. Faults are left in `problems`.

    `home` is the root for a lone role in a project with no spec. Default: the role's own folder.
    """
    path = path.parent.resolve() / path.name
    return parse_spec(path.parent, read_source(path.parent, path.name, MAX_BYTES), home)


def parse_spec(folder: Path, source: Source, home: Path | None = None) -> Spec:
    spec, path = Spec(folder, source), folder / source.path
    top = syntax.parse(source, spec.problems)
    if top is None:
        return spec
    if path.name not in SPEC_NAMES and not top.get("roles") and (top.get("name") or top.get("description")):
        return _single_role(path, source, top, home or folder)
    spec.lists_roles = bool(top.get("roles") or top.get("include"))
    if top.value is not None:
        _Loader(spec).read(top)
    return spec


def read_verify_settings(source: Source) -> VerifySettings:
    """A file that holds the keys of a spec's `verify:` at its top. Raises `Refusal` with every fault."""
    problems: list[Finding] = []
    top = syntax.parse(source, problems)
    if top and top.value is not None:
        problems += [Finding(place_of(source, m.node), m.message, m.help) for m in validate(definition.VERIFY, top)]
    if problems:
        raise Refusal(problems)
    return settings.verify_settings(top) if top and top.value else VerifySettings()


def _single_role(path: Path, source: Source, top: Node, home: Path) -> Spec:
    """The role as part of the project's spec if that includes it; else alone, with the project's settings."""
    found = find_spec(path.parent)
    project = read_spec(found) if found else None
    root = project.root if project else home if path.is_relative_to(home) else path.parent
    source.path = relative(path, root)
    if project and (included := [role for role in project.roles if role.source.path == source.path]):
        project.only = included[0].name
        return project
    spec = Spec(root, source, standalone=True)
    if project:
        spec.targets, spec.lang, spec.output = project.targets, project.lang, project.output
    _Loader(spec).read_role_file(source, top)
    return spec


class _Loader:
    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.files = Referenced(spec.root)
        self.tiers: dict[str, Node] = {}

    def validate(self, shape: Shape, source: Source, top: Node) -> dict[str | None, set[str]]:
        """Report what does not fit. Returns the bad keys of each role, and under None those of the file."""
        bad: dict[str | None, set[str]] = defaultdict(set)
        for node, trail, message, hint in validate(shape, top):
            role, keys = (trail[1], trail[2:]) if trail[:1] == ("roles",) and len(trail) > 1 else (None, trail)
            bad[role].update(keys[:1])
            rule = _RULE_OF_KEY.get(keys[0], "") if keys else ""
            name = role or (top.value["name"].text if top.get("name") else None)
            self.spec.problems.append(Finding(place_of(source, node), message, hint, rule, role=name))
        return bad

    def read(self, top: Node) -> None:
        spec = self.spec
        bad = self.validate(definition.SPEC, spec.source, top)
        keys = {key: node for key, node in top.members().items() if key not in bad[None]}
        spec.targets = tuple(name for name in TARGETS if name in (strings(keys.get("targets")) or DEFAULT_TARGETS))
        spec.lang = keys["lang"].value if "lang" in keys else "en"
        spec.enforce = "enforce" in keys and keys["enforce"].value
        spec.delegation = tuple(map(values.normal_path, strings(keys.get("delegation"))))
        if "lint" in keys:
            spec.lint = settings.lint_settings(spec.source, keys["lint"])
        if "verify" in keys:
            spec.verify = settings.verify_settings(keys["verify"])
        if "output" in keys:
            spec.output = folders(keys["output"])
        self.tiers = top.value["models"].members() if top.get("models") else {}
        for name, node in keys["roles"].members().items() if "roles" in keys else ():
            if fault := values.name_fault(name):
                spec.problems.append(Finding(place_of(spec.source, node.key or node), *fault))
            self.add_role(spec.source, name, node, bad[name])
        if "include" in keys:
            self.include(keys["include"])
        if "gate" in keys:
            self.gate(keys["gate"])
        spec.problems += [*_repeated_names(spec.roles), *_shared_verdicts(spec.roles)]

    def gate(self, node: Node) -> None:
        self.spec.gate = settings.gate_settings(node)
        verifiers = [role.name for role in self.spec.roles if role.kind == "verifier"]
        for name in node.value["require"].items() if node.get("require") else ():
            if name.value not in verifiers:
                message, place = f"`{clip(name.value)}` is not a verifier", place_of(self.spec.source, name)
                self.spec.problems.append(Finding(place, message, suggest(name.value, verifiers)))

    def add_role(self, source: Source, name: str, node: Node, bad: set[str]) -> None:
        if isinstance(node.value, dict):
            self.spec.roles.append(RoleReader(self.spec, self.files, source, name, node, bad).read(self.tiers))

    def read_role_file(self, source: Source, top: Node) -> None:
        bad = self.validate(definition.ROLE_FILE, source, top)[None]
        name = top.value["name"].text if top.get("name") else Path(source.path).stem
        self.add_role(source, name, top, bad)

    def include(self, patterns: Node) -> None:
        wanted = settings.globs_of(patterns)
        paths: dict[str, Place] = {}
        for glob, node in zip(wanted, patterns.items(), strict=True):
            place = place_of(self.spec.source, node)
            found = [] if glob[0] == "!" else tree.matching(self.spec.root, glob)
            if not found and glob[0] != "!":
                message = f"`{clip(glob)}` matches no file"
                self.spec.problems.append(Finding(place, message, "correct the glob, or remove it"))
            paths.update({path: place for path in found if globs.covers(wanted, path)})
        paths.pop(self.spec.source.path, None)
        for path, place in paths.items():
            try:
                source = self.files.source(path, place)
            except Refusal as refused:
                self.spec.problems += refused.findings
                continue
            if top := syntax.parse(source, self.spec.problems):
                self.read_role_file(source, top)


def _repeated_names(roles: list[Role]) -> list[Finding]:
    """Names that differ only in case would share a file on macOS and Windows."""
    first: dict[str, Role] = {}
    return [
        Finding(
            role.place(),
            f"two roles are named `{clip(role.name)}`",
            "rename one of them",
            related=(Related(other.place(), "the other one"),),
        )
        for role in roles
        if (other := first.setdefault(role.name.casefold(), role)) is not role
    ]


def _shared_verdicts(roles: list[Role]) -> list[Finding]:
    """Sorted by the text before the first wildcard, only neighbours that extend it can overlap."""
    owners = sorted(
        ((globs.literal_start(role.verdict_file), role.verdict_file, role) for role in roles if role.verdict_file),
        key=lambda owner: owner[0],
    )
    found: dict[Role, Finding] = {}
    for index, (start, file, role) in enumerate(owners):
        for position in range(index + 1, len(owners)):
            other_start, other_file, other = owners[position]
            if not other_start.startswith(start):
                break
            if other not in found and overlap(file, other_file):
                found[other] = Finding(
                    other.place("write"),
                    f"the verdict files of `{other.name}` and `{role.name}` overlap",
                    "a verdict has one owner: give each verifier a folder or a prefix of its own",
                    "overlapping-zones",
                    role=other.name,
                    related=(Related(role.place("write"), f"`{role.name}` owns `{file}`"),),
                )
    return list(found.values())
