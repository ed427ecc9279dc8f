"""Find the root of the project that a folder belongs to. Every command uses this module to do so."""

import re
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.spec.find import find_spec, spec_in
from rolegen.spec.model import SPEC_NAMES

# A workflow is often named `rolegen.yml`, but is not a spec.
_WORKFLOWS = ".github/workflows/"


def _could_be_role(client: Client, path: str) -> bool:
    return path.endswith(client.layout.suffixes) and not path.rpartition("/")[2].upper().startswith("README")


def _has_role_files(folder: Workspace) -> bool:
    """Return whether any client's agents folder has a role file. A README does not count."""
    for client in CLIENTS.values():
        for agents_dir in client.layout.agents_dirs:
            if any(_could_be_role(client, path) for path in folder.walk(agents_dir)):
                return True
    return False


def nearest_project(start: Workspace) -> Path | None:
    """Return the nearest folder at or above `start` that has a spec or a client's roles."""
    in_repository = start.repository_root is not None
    for folder in start.ancestors():
        # The roles in the home folder are the user's personal roles, so they do not make it a project.
        is_personal = not in_repository and folder.root != start.root and folder.root == Path.home()
        if spec_in(folder) or (not is_personal and _has_role_files(folder)):
            return folder.root
    return None


def project_root(start: Workspace, prefer_spec: bool = False) -> Workspace:
    """Return the nearest project. If there is none, return the repository's top folder, or else `start`.

    `prefer_spec` skips nested projects that have roles but no spec. Use it to find the guard's records, which are
    stored beside the spec.
    """
    if prefer_spec and (spec := find_spec(start)):
        return start.at(spec.parent)
    return start.at(nearest_project(start) or start.repository_root or start.root)


def _root_marker_pattern() -> re.Pattern[str]:
    """Return a pattern for the files that mark a project's root. The text before the match is that root.

    For example, it matches `.claude/agents/x.md` in `web/.claude/agents/x.md`, so the root is `web/`.
    """
    markers = [re.escape(name) for name in SPEC_NAMES]
    for client in CLIENTS.values():
        layout = client.layout
        # A link to a folder is listed as a file, so the path of the agents folder or of its parent can be a marker.
        parent_dir = None if layout.shares_folder else layout.agents_dir.partition("/")[0]
        files = (layout.agents_dir, parent_dir, *layout.root_markers, layout.plugin_manifest)
        markers += [re.escape(file) for file in files if file]
        endings = "|".join(map(re.escape, layout.suffixes))
        markers += [f"{re.escape(folder)}/(?!(?i:README)).*(?:{endings})" for folder in layout.agents_dirs]
    return re.compile(f"(?:^|(?<=/))(?:{'|'.join(markers)})$")


def nested_roots(listing: list[str]) -> list[str]:
    """Return the sorted path prefixes of the projects in a file listing: "" for the folder itself, `web/` and so on."""
    pattern = _root_marker_pattern()
    roots = {""}
    for path in listing:
        may_match = path.startswith(".") or "/." in path or path.endswith(SPEC_NAMES)
        if may_match and _WORKFLOWS not in path and (found := pattern.search(path)):
            roots.add(path[: found.start()])
    return sorted(roots)


def nested_specs(top: Workspace, exclude: tuple[str, ...]) -> list[Path]:
    """Return the specs in the subfolders of `top`, except those that git ignores or that `exclude` matches."""
    nested = (path for path in top.visible_files() if "/" in path and _WORKFLOWS not in path)
    found = (path for path in nested if path.rpartition("/")[2] in SPEC_NAMES)
    return [top.root / path for path in found if not globs.covers(exclude, path) and top.is_file(path)]
