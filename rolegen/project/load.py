"""Read one project: its specs, its clients' settings and its role files."""

from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core import tree
from rolegen.core.files import refuse, relative, working_in
from rolegen.project import imported
from rolegen.project.layout import RolePath, role_paths
from rolegen.project.model import Project
from rolegen.project.specs import load_spec
from rolegen.runtime.kernel import globs
from rolegen.spec.load import spec_in


def open_project(root: Path, listing: list[str], local: bool = False) -> Project:
    """A project with its spec and settings, and no role file yet. `local` adds the user's own settings."""
    project = Project(root, listing)
    if path := spec_in(root):
        with working_in(root):
            project.specs.append(load_spec(path))
        project.imported = {path: entry.digest for path, entry in imported.held(project.specs[0]).items()}
    project.settings = {name: client.read_settings(root, local) for name, client in CLIENTS.items()}
    return project


def whole_project(root: Path, local: bool = False) -> Project:
    """One project with every role file that its clients would load, ignored by git or not."""
    project = open_project(root, tree.visible_files(root), local)
    add_roles(project, role_paths(root, project.spec), skip_generated=False)
    return project


def add_roles(project: Project, found: list[RolePath], skip_generated: bool = True) -> None:
    """Read these files, those that the settings register, and the specs that any of them was rendered from."""
    found = [*found, *_registered(project, {path for _, path in found})]
    project.read([entry for entry in found if not globs.covers(project.config.exclude, entry.path)], skip_generated)
    known = {spec.source.path for spec in project.specs}
    for source in sorted({stamp.source for stamp in project.stamps.values()} - known):
        if source.endswith((".yaml", ".yml")) and ".." not in source and (project.root / source).is_file():
            add_spec(project, project.root / source)
    for spec in project.specs:
        if any(not problem.rule for problem in spec.problems):
            raise refuse(project.root, spec.problems)


def _registered(project: Project, known: set[str]) -> list[RolePath]:
    return [
        RolePath(name, path)
        for name, settings in project.settings.items()
        for path in settings.declared
        if path not in known and (project.root / path).is_file()
    ]


def add_spec(project: Project, path: Path) -> None:
    """Add a spec, or a file that holds one role, unless the project has it already."""
    if any(relative(path, project.root) == role.source.path for spec in project.specs for role in spec.roles):
        return
    spec = load_spec(path, project.root)
    if spec.root == project.root and all(spec.source.path != other.source.path for other in project.specs):
        project.specs.append(spec)
