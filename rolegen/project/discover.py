"""Find and load the projects that the paths on the command line belong to."""

import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.cache import cached
from rolegen.core.files import relative
from rolegen.core.findings import plural, refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.project.layout import RolePath, is_archived, role_paths
from rolegen.project.load import Loader
from rolegen.project.loose import loose_roles, plugin_role_folders, published_roles
from rolegen.project.model import Project
from rolegen.project.root import nearest_project, nested_roots
from rolegen.spec.model import SPEC_NAMES

# A top-level key that marks a YAML file as a spec or a single-role file.
_SPEC_KEY = re.compile(r"^(?:roles|prompt|prompt_file):", re.MULTILINE)
_TEST_DATA = re.compile(r"(?:^|/)_*(?:fixtures?|test[-_]?data)_*/")


def absolute(path: Path, start: Workspace) -> Path:
    """Return `path` as an absolute path, with the links in its folders resolved.

    A link is not resolved if it is the file itself, or is at or below a client's folder such as `.claude/agents`.
    A linked role therefore keeps the path under which the client loads it.
    """
    full = Path(os.path.normpath(start.root / path))
    agents_dirs = {tuple(folder.split("/")) for client in CLIENTS.values() for folder in client.layout.agents_dirs}
    for index in range(len(full.parts)):
        if full.parts[index : index + 2] in agents_dirs:
            return start.resolve(str(Path(*full.parts[:index]))).joinpath(*full.parts[index:])
    return start.resolve(str(full)) if start.is_folder(str(full)) else start.resolve(str(full.parent)) / full.name


def discover(paths: Sequence[Path], start: Workspace) -> list[Project]:
    """Return the projects that contain these absolute paths, and the projects nested in them.

    Each project is loaded whole, because some lint rules compare files with each other.
    """
    for path in paths:
        if not start.has_entry(str(path)):
            raise refusal(f"{relative(path, start.root)} does not exist", "check the path")
    folders = {path if start.is_folder(str(path)) else path.parent for path in paths} or {start.root}
    projects: dict[Path, Project] = {}
    for top in sorted({_root_for(folder, start) for folder in folders}):
        if top not in projects:
            for project in _projects_under(start.at(top), paths):
                projects.setdefault(project.root, project)
    return list(projects.values())


def _root_for(folder: Path, start: Workspace) -> Path:
    """Return the root of the project that contains `folder`.

    If there is no such project, return the working folder if `folder` is inside it, and otherwise `folder`.
    """
    if root := nearest_project(start.at(folder)):
        return root
    return start.root if folder.is_relative_to(start.root) else folder


@cached
def _split_by_project(listing: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the files of each project, relative to its root, by the project's path prefix such as `web/`.

    A file belongs to the nearest project above it. The outermost project comes first, and its prefix is empty.
    """
    listings: dict[str, list[str]] = {prefix: [] for prefix in nested_roots(list(listing))}
    nearest_first = sorted(listings, key=len, reverse=True)
    prefix_of_folder: dict[str, str] = {}
    for path in listing:
        folder = path[: path.rfind("/") + 1]
        if folder not in prefix_of_folder:
            prefix_of_folder[folder] = next(prefix for prefix in nearest_first if folder.startswith(prefix))
        prefix = prefix_of_folder[folder]
        listings[prefix].append(path.removeprefix(prefix))
    return listings


def _projects_under(top: Workspace, named: Sequence[Path]) -> list[Project]:
    """Load the project at `top`, and each nested project that its `lint.exclude` does not exclude."""
    files = tuple(top.visible_files())
    projects: list[Project] = []
    for prefix in _split_by_project(files):
        if projects and globs.covers(projects[0].config.exclude, f"{prefix}{SPEC_NAMES[0]}"):
            continue
        root = top.root / prefix
        reason = _why_not_live(prefix)
        if reason and not any(path.is_relative_to(root) for path in named):
            projects[0].skipped.add(f"{prefix} looks like {reason}; name it to check its roles")
            continue
        projects.append(_project_with_prefix(top, prefix, files, named))
    return projects


def _why_not_live(prefix: str) -> str | None:
    """Return what a nested project seems to be, if its roles are probably not in use."""
    if _TEST_DATA.search(prefix):
        return "test data"
    # `services/backup/` is more likely a part of the product than a backup.
    return "a backup or an archive" if is_archived(prefix) and not prefix.endswith("/backup/") else None


def root_of(file: Path, top: Workspace) -> Path:
    """Return the root of the project that a file belongs to: `top`, or a project that is nested in it."""
    path = relative(file, top.root)
    prefixes = _split_by_project(tuple(top.visible_files()))
    return top.root / max((prefix for prefix in prefixes if path.startswith(prefix)), key=len)


def project_at(root: Path, top: Workspace) -> Project:
    """Load only the project at a `root` that `root_of` returned. A folder named `agents` is taken to hold roles."""
    prefix = "".join(f"{part}/" for part in root.relative_to(top.root).parts)
    return _project_with_prefix(top, prefix, tuple(top.visible_files()), [root] if root.name == "agents" else [])


def _project_with_prefix(top: Workspace, prefix: str, files: tuple[str, ...], named: Sequence[Path]) -> Project:
    listings, root = _split_by_project(files), top.root / prefix
    loader = Loader(top.at(prefix), listings[prefix])
    first, last = bisect_left(files, prefix), bisect_left(files, f"{prefix}\U0010ffff")
    loader.all_files = [path.removeprefix(prefix) for path in files[first:last]]
    if loader.config.exclude:
        loader.listing = [path for path in loader.listing if not globs.covers(loader.config.exclude, path)]
    nested = tuple(other.removeprefix(prefix) for other in listings if other != prefix and other.startswith(prefix))
    inside = [relative(path, root) for path in named if path.is_relative_to(root)]
    named_here = [path for path in inside if not f"{path}/".startswith(nested)]
    return _load(loader, named_here, has_nested=bool(nested))


def is_within(path: str, wanted: set[str]) -> bool:
    """Return whether `path`, or a folder above it, is in `wanted`."""
    while path and path not in wanted:
        path = path.rpartition("/")[0]
    return bool(path)


def _load(loader: Loader, named: list[str], has_nested: bool) -> Project:
    """Load a project with the role files that git does not ignore, and those that were asked for by name."""
    workspace = loader.workspace
    wanted = {*loader.listing, *named}  # A linked folder is listed as one entry, hence `is_within`.
    found = [entry for entry in role_paths(workspace, loader.spec) if is_within(entry.path, wanted)]

    # Search the whole project for roles outside the clients' folders only if it has no other roles.
    has_no_roles = not (found or loader.specs or has_nested)
    searched = plugin_role_folders(workspace) + [path for path in named if path != "." or has_no_roles]
    by_path: dict[str, RolePath] = {}
    for path in searched:
        if _looks_like_spec(workspace, path):
            loader.add_spec(path)
        by_path |= {entry.path: entry for entry in loose_roles(loader, path)}
    by_path = {entry.path: entry for entry in published_roles(loader)} | by_path
    for name, settings in loader.settings.items():
        by_path |= {path: RolePath(name, path) for path in settings.plugin_files if is_within(path, wanted)}

    standard = {entry.path for entry in found}
    found += [entry for path, entry in by_path.items() if path not in standard]
    loose = by_path.keys() - standard
    own_folders = tuple(f"{folder}/" for client in CLIENTS.values() for folder in client.layout.agents_dirs)
    loose |= {path for _, path in found if not path.startswith(own_folders)}
    asked_for = {path for path in named if is_archived(f"{path}/") or is_archived(path)}
    loader.archived = {path for _, path in found if is_archived(path) and not is_within(path, asked_for)}
    if len(loader.archived) == len(found):
        loader.archived = set()
    project = loader.load(found, loose)
    if project.archived:
        count = plural(len(project.archived), "role file")
        project.skipped.add(f"{count} in backups or archives, such as {min(project.archived)}; name one to check it")
    return project


def _looks_like_spec(workspace: Workspace, path: str) -> bool:
    source = workspace.try_read(path) if path.endswith((".yaml", ".yml")) else None
    return source is not None and _SPEC_KEY.search(source.text) is not None
