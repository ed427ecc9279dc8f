"""Find the projects to lint, and their loose roles: those outside the clients' own folders, such as a plugin's."""

import os
import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.cache import cached
from rolegen.core.files import relative
from rolegen.core.findings import plural, refusal
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.project.layout import RolePath, is_archived, is_client_config, role_paths
from rolegen.project.load import Loader
from rolegen.project.model import Project
from rolegen.project.root import nearest_project, nested_roots
from rolegen.prose.role_kind import is_retired
from rolegen.spec.model import SPEC_NAMES

_AGENTS_FOLDER = "agents"
# Matches the paths of files that have a header like a role's, but are skills, commands, guidelines or templates.
_NEVER_A_ROLE = regex(r"(?:^|/)(?:skills|commands|rules|ISSUE_TEMPLATE)/|SKILL\.md$")
# The end of a plugin manifest's path, after the plugin's own folder.
_PLUGIN_MANIFEST = regex(r"(?:\.[\w-]+/(?:plugin/)?)?plugin\.json$")
_MAX_HEADER_LINES = 80


def plugin_role_folders(workspace: Workspace) -> list[str]:
    """Return the folders in which a plugin has its roles. The list is empty if the project is not a plugin."""
    manifests = (client.layout.plugin_manifest for client in CLIENTS.values() if client.layout.plugin_manifest)
    return [_AGENTS_FOLDER] if any(workspace.is_file(manifest) for manifest in manifests) else []


def published_roles(loader: Loader) -> list[RolePath]:
    """Return the roles that a repository publishes: in `agents/` at its top, or beside a `plugin.json`."""
    manifests = (path for path in loader.listing if path.endswith("/plugin.json") and "fixtures/" not in path)
    plugins = {_PLUGIN_MANIFEST.sub("", path) for path in manifests}
    prompts = _prompt_files(loader)
    found = []
    for path in loader.listing:
        start, agents_folder, _ = path.partition(f"{_AGENTS_FOLDER}/")
        is_published = bool(agents_folder) and (not start or start in plugins) and not _NEVER_A_ROLE.search(path)
        # With no manifest, `agents/` may also hold documents about the product's own agents.
        if is_published and not start and not path.endswith(".agent.md"):
            is_published = _has_header_key(loader.workspace.try_read(path), "name") or not path.endswith(".md")
        if is_published and path not in prompts and (client := _client_of(loader.workspace, path, False)):
            found.append(RolePath(client, path))
    return found


def _prompt_files(loader: Loader) -> set[str]:
    return {source.path for spec in loader.specs for role in spec.roles for source in role.prompt.sources}


def loose_roles(loader: Loader, path: str) -> list[RolePath]:
    """Return the role files at `path`, which is a file or a folder.

    If `path` is a folder named `agents`, every Markdown file in it is a role. Elsewhere a file has to look like one.
    The prompt files of a spec are never roles.
    """
    prompts = _prompt_files(loader)
    is_agents_folder = loader.workspace.is_folder(path) and (loader.workspace.root / path).name == _AGENTS_FOLDER
    found = []
    for file in _files_at(loader, path):
        if file in prompts or _NEVER_A_ROLE.search(file):
            continue
        if client := _client_of(loader.workspace, file, is_agents_folder):
            found.append(RolePath(client, file))
    return found


def _files_at(loader: Loader, path: str) -> list[str]:
    """Return the file at `path`, or the files under it that git does not ignore.

    If git ignores the whole folder, return all its files, because the user asked for that folder.
    """
    if not loader.workspace.is_folder(path):
        return [path]
    prefix = "" if path == "." else f"{path}/"
    listed = [file for file in loader.listing if file.startswith(prefix)]
    return listed or loader.workspace.walk(prefix.rstrip("/"))


def _client_of(workspace: Workspace, path: str, in_agents_folder: bool) -> str | None:
    """Return the name of the client whose format the file has, or None if the file is not a role."""
    candidates = [client for client in CLIENTS.values() if path.endswith(client.layout.suffixes[0])]
    if not candidates:
        return None
    source = workspace.try_read(path) or Source(path, "")
    recognised_by = next((client.name for client in candidates if _recognises(client.name, source)), None)
    if not path.endswith(".md"):
        return recognised_by
    if in_agents_folder or _looks_like_role(workspace, source):
        return recognised_by or candidates[0].name
    return None


@cached
def _recognises(client: str, source: Source) -> bool:
    return CLIENTS[client].format.recognises(source)


def _looks_like_role(workspace: Workspace, source: Source) -> bool:
    """Return whether the file's header has both `name` and `description`.

    One of the two is enough if one of the three folders above the file is named `agents`.
    """
    has_keys = [_has_header_key(source, key) for key in ("name", "description")]
    return all(has_keys) or (any(has_keys) and _AGENTS_FOLDER in (workspace.root / source.path).parts[-4:-1])


@cached
def _has_header_key(source: Source | None, key: str) -> bool:
    pattern = rf"\A\s*---\s*\n(?:(?!---).*\n){{0,{_MAX_HEADER_LINES}}}?{key}:"
    return source is not None and re.search(pattern, source.text) is not None


# Find and load the projects that the paths on the command line belong to.

# A top-level key that marks a YAML file as a spec or a single-role file.
_SPEC_KEY = regex(r"^(?:roles|prompt|prompt_file):", re.MULTILINE)
_TEST_DATA = regex(r"(?:^|/)_*(?:fixtures?|test[-_]?data)_*/")
_TEMPLATE_FOLDER = regex(r"agents?/(?:.*/)?[._]*templates?/", re.IGNORECASE)
_TEMPLATE_FILE = regex(r"[/._-]template\.[a-z.]+$|/template[-_][^/]*$", re.IGNORECASE)
_PLAIN_NAME = regex(r"[\w -]+")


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


def discover(paths: Sequence[Path], start: Workspace, visible: list[str] | None = None) -> list[Project]:
    """Return the projects that contain these absolute paths, and the projects nested in them.

    Each project is loaded whole, because some lint rules compare files with each other. `visible` is
    `start.visible_files()`, if the caller has it.
    """
    for path in paths:
        if not start.has_entry(str(path)):
            raise refusal(f"{relative(path, start.root)} does not exist", "check the path")
    folders = {path if start.is_folder(str(path)) else path.parent for path in paths} or {start.root}
    projects: dict[Path, Project] = {}
    for top in sorted({_root_for(folder, start) for folder in folders}):
        if top not in projects:
            files = visible if visible and top == start.root else start.at(top).visible_files()
            for project in _projects_under(start.at(top), tuple(files), paths):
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


def _projects_under(top: Workspace, files: tuple[str, ...], named: Sequence[Path]) -> list[Project]:
    """Load the project at `top`, and each nested project that its `lint.exclude` does not exclude."""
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
    if is_client_config(prefix):
        return "a copy of another project"
    # `services/backup/` is more likely a part of the product than a backup.
    return "a backup or an archive" if is_archived(prefix) and not prefix.endswith("/backup/") else None


@cached
def files_not_live(project: Project) -> frozenset[str]:
    """Return the role files that are documents, templates or retired roles. Lint reports only notes in them."""
    found = set(project.probable_documents)
    for file in project.handwritten_files:
        path = file.source.path
        is_blank = not (file.loads and file.has_header and _PLAIN_NAME.fullmatch(file.name))
        is_template = _TEMPLATE_FOLDER.search(path) or (is_blank and _TEMPLATE_FILE.search(path))
        if not file.stops_client and (is_template or is_retired(file.description or file.source.text)):
            found.add(path)
    return frozenset(found)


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
