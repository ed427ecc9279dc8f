"""From the paths on the command line to the projects that they belong to."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from rolegen.clients import CLIENTS, load_spec
from rolegen.core import tree
from rolegen.core.files import refuse, relative, working_in
from rolegen.core.findings import refusal
from rolegen.core.source import try_source
from rolegen.project.imported import read_record
from rolegen.project.layout import role_folders
from rolegen.project.model import Project
from rolegen.runtime.kernel import globs
from rolegen.spec.load import spec_in
from rolegen.spec.model import SPEC_NAMES, Spec

_CLIENT_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|codex)(?:/agents(?:/|$)|/config\.toml$|$)")
_PLUGIN = ".claude-plugin/plugin.json"


def project_root(start: Path) -> Path:
    """The nearest folder at or above `start` that has a spec or a client's roles."""
    repository = tree.repository_root(start)
    for folder in tree.ancestors(start):
        may_hold_roles = repository or folder == start or folder != Path.home()
        has_roles = may_hold_roles and any((folder / client.agents_dir).is_dir() for client in CLIENTS.values())
        if has_roles or spec_in(folder):
            return folder
    return start


def role_paths(root: Path, spec: Spec | None) -> list[tuple[str, str]]:
    """Every (client, path) in the clients' folders, as the clients would find them."""
    return [
        (client.name, path)
        for client in CLIENTS.values()
        for folder in role_folders(spec, client)
        for path in tree.walk(root, "" if folder == "." else folder)
        if path.endswith(client.suffixes) and (folder != "." or "/" not in path)
    ]


def open_project(root: Path, listing: list[str], local: bool = False) -> Project:
    """A project with its spec and settings, and no role file yet. `local` adds the user's own settings."""
    project = Project(root, listing)
    if path := spec_in(root):
        project.specs.append(load_spec(path))
        names = {role.name for role in project.specs[0].roles}
        project.imported = {path: entry.digest for path, entry in read_record(root).items() if entry.role in names}
    project.settings = {name: client.read_settings(root, local) for name, client in CLIENTS.items()}
    return project


def whole_project(root: Path, local: bool = False) -> Project:
    """One project with every role file that its clients would load, ignored by git or not."""
    project = open_project(root, tree.visible_files(root), local)
    _fill(project, role_paths(root, project.spec), skip_generated=False)
    return project


def _fill(project: Project, found: list[tuple[str, str]], skip_generated: bool = True) -> None:
    paths = {path for _, path in found}
    for name, settings in project.settings.items():
        found += [(name, path) for path in settings.declared if path not in paths and (project.root / path).is_file()]
    project.read([entry for entry in found if not globs.covers(project.config.exclude, entry[1])], skip_generated)
    known = {spec.source.path for spec in project.specs}
    for source in sorted({stamp.source for stamp in project.stamps.values()} - known):
        if source.endswith((".yaml", ".yml")) and ".." not in source and (project.root / source).is_file():
            _add_spec(project, project.root / source)
    for spec in project.specs:
        if any(not problem.rule for problem in spec.problems):
            raise refuse(project.root, spec.problems)


def _add_spec(project: Project, path: Path) -> None:
    if any(relative(path, project.root) == role.source.path for spec in project.specs for role in spec.roles):
        return
    spec = load_spec(path, project.root)
    if spec.root == project.root and all(spec.source.path != other.source.path for other in project.specs):
        project.specs.append(spec)


def nested_roots(top: Path, listing: list[str]) -> list[str]:
    """The folders under `top` that are projects, as prefixes: "" for `top` itself, else with a final slash."""
    roots = {""}
    for path in listing:
        if path.rpartition("/")[2] in SPEC_NAMES:
            roots.add(path[: path.rfind("/") + 1])
        elif path.endswith(_PLUGIN):
            roots.add(path.removesuffix(_PLUGIN))
        elif ".c" in path and (found := _CLIENT_FOLDER.search(path)):
            roots.add(path[: found.start() + (path[found.start()] == "/")])
    return sorted(roots)


def _projects_under(top: Path, named: list[Path]) -> list[Project]:
    listing = tree.visible_files(top)
    roots = nested_roots(top, listing)
    shares: dict[str, list[str]] = {root: [] for root in roots}
    for path in listing:
        owner = path
        while (owner := owner[: owner.rfind("/", 0, len(owner) - 1) + 1]) not in shares:
            pass
        shares[owner].append(path[len(owner) :])
    projects: list[Project] = []
    for prefix in roots:
        if projects and globs.covers(projects[0].config.exclude, f"{prefix}{SPEC_NAMES[0]}"):
            continue
        root = top / prefix
        with working_in(root):
            project = open_project(root, shares[prefix])
        project.listing = [path for path in project.listing if not globs.covers(project.config.exclude, path)]
        inside = [relative(path, root) for path in named if path.is_relative_to(root)]
        others = [other[len(prefix) :] for other in roots if other != prefix and other.startswith(prefix)]
        _collect(project, [path for path in inside if not f"{path}/".startswith(tuple(others))], bool(others))
        projects.append(project)
    return projects


def _collect(project: Project, named: list[str], has_nested: bool) -> None:
    """Add the role files that git does not ignore, and those that were asked for by name."""
    root = project.root
    wanted = {*project.listing, *named} - {"."}

    def is_wanted(path: str) -> bool:
        while path and path not in wanted:  # a linked folder is listed as one entry
            path = path.rpartition("/")[0]
        return bool(path)

    found = [entry for entry in role_paths(root, project.spec) if is_wanted(entry[1])]
    standard = {path for _, path in found}
    is_bare = not (found or project.specs or has_nested)
    extra = ["agents"] if (root / _PLUGIN).is_file() else []
    for path in extra + [path for path in named if path != "." or is_bare]:
        if path.endswith((".yaml", ".yml")) and _holds(root, path, r"^(?:roles|prompt|prompt_file):"):
            _add_spec(project, root / path)
        for loose in _loose_roles(project, path):
            if loose not in standard and loose not in project.loose:
                project.loose.add(loose)
                found.append((_client_of(root, loose), loose))
    project.loose |= {path for name, path in found if not path.startswith(CLIENTS[name].agents_dir + "/")}
    _fill(project, found)


def _holds(root: Path, path: str, pattern: str) -> bool:
    source = try_source(root, path)
    return bool(source and re.search(pattern, source.text, re.MULTILINE))


def _loose_roles(project: Project, path: str) -> list[str]:
    """In a folder named `agents` every file is a role; elsewhere, those that look like one."""
    root, folder = project.root, "" if path == "." else f"{path}/"
    is_folder = (root / path).is_dir()
    files = [path]
    if is_folder:
        files = [file for file in project.listing if file.startswith(folder)] or tree.walk(root, folder.rstrip("/"))
    prompts = {role.prompt.source.path for spec in project.specs for role in spec.roles}
    is_agents = is_folder and (root / path).name == "agents"
    return [
        file
        for file in files
        if file not in prompts and not re.search(r"(?:^|/)(?:skills|commands|rules|ISSUE_TEMPLATE)/|SKILL\.md$", file)
        if (file.endswith(".toml") and _holds(root, file, r"^developer_instructions\b"))
        or (file.endswith(".md") and (is_agents or _looks_like_role(root, file)))
    ]


def _looks_like_role(root: Path, path: str) -> bool:
    keys = ("name", "description")
    test = any if "agents" in (root / path).parts[-4:-1] else all
    return test(_holds(root, path, rf"\A\s*---\s*\n(?:(?!---).*\n){{0,80}}?{key}:") for key in keys)


def _client_of(root: Path, path: str) -> str:
    if path.endswith(".toml"):
        return "codex"
    is_cursor = ".cursor" in path or (_holds(root, path, r"^(?:readonly|is_background):") and ".claude" not in path)
    return "cursor" if is_cursor else "claude"


def absolute(path: Path) -> Path:
    """Links above a client's folder are followed; a linked role keeps the name that its client sees."""
    full = Path(os.path.abspath(path))
    for index, part in enumerate(full.parts):
        if part in (".claude", ".cursor", ".codex") and "agents" in full.parts[index + 1 : index + 2]:
            return Path(*full.parts[:index]).resolve().joinpath(*full.parts[index:])
    return full.resolve() if full.is_dir() else full.parent.resolve() / full.name


def discover(paths: Sequence[Path]) -> list[Project]:
    """`paths` are absolute. Cross-file rules need each project whole, whatever part of it was named."""
    cwd = Path.cwd().resolve()
    for path in paths:
        if not os.path.lexists(path):
            raise refusal(f"{relative(path, cwd)} does not exist", "check the path")
    tops: set[Path] = set() if paths else {project_root(cwd)}
    for folder in {path if path.is_dir() else path.parent for path in paths}:
        root = project_root(folder)
        is_unclaimed = root == folder and not spec_in(root) and not role_paths(root, None)
        tops.add(cwd if is_unclaimed and folder.is_relative_to(cwd) else root)
    projects: dict[Path, Project] = {}
    for top in sorted(tops):
        if top not in projects:
            projects.update({p.root: p for p in _projects_under(top, list(paths)) if p.root not in projects})
    return list(projects.values())


def nested_specs(top: Path, exclude: tuple[str, ...]) -> list[Path]:
    """The specs below `top`, but for those that git or `lint.exclude` hides."""
    found = (path for path in tree.visible_files(top) if "/" in path and path.rpartition("/")[2] in SPEC_NAMES)
    return [top / path for path in found if not globs.covers(exclude, path) and (top / path).is_file()]
