"""From the paths on the command line to the projects that they belong to."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core import tree
from rolegen.core.files import relative
from rolegen.core.findings import refusal
from rolegen.core.source import try_source
from rolegen.project.layout import RolePath, role_paths
from rolegen.project.load import add_roles, add_spec, open_project
from rolegen.project.loose import loose_roles, plugin_paths
from rolegen.project.model import Project
from rolegen.project.root import nearest_project, nested_roots
from rolegen.runtime.kernel import globs
from rolegen.spec.model import SPEC_NAMES

_SPEC_KEY = re.compile(r"^(?:roles|prompt|prompt_file):", re.MULTILINE)


def absolute(path: Path, start: Path) -> Path:
    """Links above a client's folder are followed; a linked role keeps the name that its client sees."""
    full = Path(os.path.normpath(start / path))
    agents_dirs = {tuple(own.split("/")) for client in CLIENTS.values() for own in client.agents_dirs}
    for index in range(len(full.parts)):
        if full.parts[index : index + 2] in agents_dirs:
            return Path(*full.parts[:index]).resolve().joinpath(*full.parts[index:])
    return full.resolve() if full.is_dir() else full.parent.resolve() / full.name


def discover(paths: Sequence[Path], start: Path) -> list[Project]:
    """`paths` are absolute. Cross-file rules need each project whole, whatever part of it was named."""
    for path in paths:
        if not os.path.lexists(path):
            raise refusal(f"{relative(path, start)} does not exist", "check the path")
    folders = {path if path.is_dir() else path.parent for path in paths} or {start}
    projects: dict[Path, Project] = {}
    for top in sorted({_top_of(folder, start) for folder in folders}):
        if top not in projects:
            for project in _projects_under(top, paths):
                projects.setdefault(project.root, project)
    return list(projects.values())


def _top_of(folder: Path, start: Path) -> Path:
    """A folder that no project claims belongs to the working folder, if it lies inside it."""
    if root := nearest_project(folder):
        return root
    return start if folder.is_relative_to(start) else folder


def _listings(listing: list[str]) -> dict[str, list[str]]:
    """Each project's own files, by the project's prefix. A file belongs to the nearest project above it."""
    listings: dict[str, list[str]] = {prefix: [] for prefix in nested_roots(listing)}
    nearest_first = sorted(listings, key=len, reverse=True)
    owners: dict[str, str] = {}
    for path in listing:
        folder = path[: path.rfind("/") + 1]
        if folder not in owners:
            owners[folder] = next(prefix for prefix in nearest_first if folder.startswith(prefix))
        listings[owners[folder]].append(path.removeprefix(owners[folder]))
    return listings


def _projects_under(top: Path, named: Sequence[Path]) -> list[Project]:
    listings = _listings(tree.visible_files(top))
    projects: list[Project] = []
    for prefix, listing in listings.items():
        if projects and globs.covers(projects[0].config.exclude, f"{prefix}{SPEC_NAMES[0]}"):
            continue
        project = open_project(top / prefix, listing)
        if project.config.exclude:
            project.listing = [path for path in listing if not globs.covers(project.config.exclude, path)]
        nested = tuple(other.removeprefix(prefix) for other in listings if other != prefix and other.startswith(prefix))
        inside = [relative(path, project.root) for path in named if path.is_relative_to(project.root)]
        _collect(project, [path for path in inside if not f"{path}/".startswith(nested)], bool(nested))
        projects.append(project)
    return projects


def is_within(path: str, wanted: set[str]) -> bool:
    """Whether `path`, or a folder above it, is among `wanted`."""
    while path and path not in wanted:
        path = path.rpartition("/")[0]
    return bool(path)


def _collect(project: Project, named: list[str], has_nested: bool) -> None:
    """Add the role files that git does not ignore, and those that were asked for by name."""
    wanted = {*project.listing, *named}  # a linked folder is listed as one entry
    found = [entry for entry in role_paths(project.root, project.spec) if is_within(entry.path, wanted)]
    # The whole of a project is searched for loose roles only if it has nothing else.
    is_bare = not (found or project.specs or has_nested)
    searched = plugin_paths(project.root) + [path for path in named if path != "." or is_bare]
    by_path: dict[str, RolePath] = {}
    for path in searched:
        if _is_spec(project.root, path):
            add_spec(project, project.root / path)
        by_path |= {entry.path: entry for entry in loose_roles(project, path)}
    for name, settings in project.settings.items():
        by_path |= {path: RolePath(name, path) for path in settings.plugin_files if is_within(path, wanted)}
    standard = {entry.path for entry in found}
    found += [entry for path, entry in by_path.items() if path not in standard]
    project.loose = by_path.keys() - standard
    project.loose |= {path for name, path in found if not path.startswith(CLIENTS[name].agents_dir + "/")}
    add_roles(project, found)


def _is_spec(root: Path, path: str) -> bool:
    source = try_source(root, path) if path.endswith((".yaml", ".yml")) else None
    return source is not None and _SPEC_KEY.search(source.text) is not None
