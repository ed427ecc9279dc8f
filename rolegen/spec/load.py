"""Read a spec in three steps: `parse`, `resolve` and `build`.

Reading goes on after an error, so that all errors can be reported together.
"""

from pathlib import Path

from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import Node
from rolegen.spec import build, definition, parse, resolve, shared, values
from rolegen.spec.find import find_spec
from rolegen.spec.model import SPEC_NAMES, Spec, VerifySettings
from rolegen.spec.references import ReferencedFiles
from rolegen.spec.shapes import validate


def read_spec(workspace: Workspace, path: Path | str) -> Spec:
    """Read a spec, or a file that defines a single role. Errors are collected in the result's `problems`.

    If a single-role file is inside the workspace and has no spec above it, the workspace's root is its project root.
    """
    file = Path(path)
    folder = workspace.at(workspace.resolve(str(file.parent)))
    return parse_spec(folder, folder.read(file.name, MAX_BYTES), workspace.root)


def parse_spec(folder: Workspace, source: Source, default_root: Path | None = None) -> Spec:
    """Return the spec that `source` contains. The paths in it are relative to `folder`.

    `default_root` is the project root for a single-role file that has no spec above it.
    """
    spec, path = Spec(folder, source), folder.root / source.path
    top = parse.read_tree(source, spec.problems)
    if top is None:
        return spec
    if _is_single_role_file(path, top):
        return _read_single_role(folder, path, top, default_root or folder.root)
    spec.lists_roles = bool(top.get("roles") or top.get("include") or top.get("shared"))
    if top.value is None:
        return spec
    parsed = parse.spec_file(top, spec.problems)
    files = ReferencedFiles(folder, source.path)
    copies = shared.read_copies(parsed, ReferencedFiles(folder), spec.problems)
    roles = resolve.resolve_roles(parsed, [role for copy in copies for role in copy.roles], files, spec.problems)
    build.fill_spec(spec, shared.apply_policy(spec, parsed.keys, copies), roles)
    spec.shared_roles = shared.describe_roles(copies, parsed.defaults, [role.parsed for role in roles])
    return spec


def read_verify_settings(source: Source) -> VerifySettings:
    """Read a file whose top-level keys are those of a spec's `verify:`. Raises `Refusal` with all of its errors."""
    problems: list[Finding] = []
    top = parse.read_tree(source, problems)
    if top and top.value is not None:
        for mismatch in validate(definition.VERIFY, top):
            problems.append(Finding(mismatch.node.place(), mismatch.message, mismatch.help))
    if problems:
        raise Refusal(problems)
    return values.verify_settings(top) if top and top.value else VerifySettings()


def _is_single_role_file(path: Path, top: Node) -> bool:
    if path.name in SPEC_NAMES or top.get("roles"):
        return False
    return bool(top.get("name") or top.get("description"))


def _read_single_role(folder: Workspace, path: Path, top: Node, default_root: Path) -> Spec:
    """Return a spec for a single-role file.

    If the project's spec includes the file, this is that spec, with `only` set to the role's name. Otherwise it is a
    standalone spec with this one role, and with the project's `targets`, `lang` and `output`.
    """
    found = find_spec(folder.at(path.parent))
    project = read_spec(folder, found) if found else None
    if project:
        root = project.root
    elif path.is_relative_to(default_root):
        root = default_root
    else:
        root = path.parent
    top.source.path = relative(path, root)
    spec = Spec(folder.at(root), top.source, standalone=True)
    if project:
        for included in project.roles:
            if included.source.path == top.source.path:
                project.only = included.name
                return project
        spec.targets, spec.lang, spec.output = project.targets, project.lang, project.output
    if parsed := parse.role_file(top, spec.problems):
        (merged,) = resolve.apply_inheritance([parsed], [], None, spec.problems)
        role = resolve.resolve_role(merged, {}, ReferencedFiles(spec.workspace, top.source.path), spec.problems)
        build.fill_spec(spec, {}, [role])
    return spec
