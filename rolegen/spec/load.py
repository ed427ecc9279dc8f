"""Find a spec and read it in three steps: `parse`, `resolve`, `build`. Every fault on the way is collected."""

from collections.abc import Iterable
from pathlib import Path

from rolegen.core import tree
from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.source import MAX_BYTES, Source, read_source
from rolegen.core.yamltree import Node
from rolegen.spec import build, definition, inherit, parse, resolve, settings, syntax
from rolegen.spec.model import SPEC_NAMES, Spec, VerifySettings
from rolegen.spec.references import Referenced
from rolegen.spec.shapes import validate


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


def parse_spec(folder: Path, source: Source, home: Path | None = None, unsaved: Iterable[Source] = ()) -> Spec:
    """`unsaved` stand in for the files of the same paths, so that a change can be tried before it is written."""
    spec, path = Spec(folder, source), folder / source.path
    top = syntax.read_tree(source, spec.problems)
    if top is None:
        return spec
    if _holds_one_role(path, top):
        return _single_role(path, top, home or folder)
    spec.lists_roles = bool(top.get("roles") or top.get("include") or top.get("shared"))
    if top.value is None:
        return spec
    parsed = parse.spec_file(top, spec.problems)
    roles = resolve.all_roles(parsed, Referenced(folder, unsaved), spec.problems)
    build.fill(spec, parsed.keys, roles)
    return spec


def read_verify_settings(source: Source) -> VerifySettings:
    """A file that holds the keys of a spec's `verify:` at its top. Raises `Refusal` with every fault."""
    problems: list[Finding] = []
    top = syntax.read_tree(source, problems)
    if top and top.value is not None:
        for mismatch in validate(definition.VERIFY, top):
            problems.append(Finding(mismatch.node.place(), mismatch.message, mismatch.help))
    if problems:
        raise Refusal(problems)
    return settings.verify_settings(top) if top and top.value else VerifySettings()


def _holds_one_role(path: Path, top: Node) -> bool:
    if path.name in SPEC_NAMES or top.get("roles"):
        return False
    return bool(top.get("name") or top.get("description"))


def _single_role(path: Path, top: Node, home: Path) -> Spec:
    """The role as part of the project's spec if that includes it; else alone, with the project's settings."""
    found = find_spec(path.parent)
    project = read_spec(found) if found else None
    if project:
        root = project.root
    elif path.is_relative_to(home):
        root = home
    else:
        root = path.parent
    top.source.path = relative(path, root)
    spec = Spec(root, top.source, standalone=True)
    if project:
        for included in project.roles:
            if included.source.path == top.source.path:
                project.only = included.name
                return project
        spec.targets, spec.lang, spec.output = project.targets, project.lang, project.output
    if parsed := parse.role_file(top, spec.problems):
        (whole,) = inherit.completed([parsed], [], None, spec.problems)
        role = resolve.one_role(whole, {}, Referenced(root), spec.problems)
        build.fill(spec, {}, [role])
    return spec
