"""Which project a folder belongs to. Every command asks here."""

import re
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core.workspace import Workspace
from rolegen.runtime.kernel import globs
from rolegen.spec.load import find_spec, spec_in
from rolegen.spec.model import SPEC_NAMES


def _could_be_role(client: Client, path: str) -> bool:
    return path.endswith(client.layout.suffixes) and not path.rpartition("/")[2].upper().startswith("README")


def _holds_roles(folder: Workspace) -> bool:
    """An agents folder that is empty, or holds only a README, does not make a project."""
    for client in CLIENTS.values():
        if any(_could_be_role(client, path) for own in client.layout.agents_dirs for path in folder.walk(own)):
            return True
    return False


def nearest_project(start: Workspace) -> Path | None:
    """The nearest folder at or above `start` that has a spec or a client's roles."""
    in_repository = start.repository_root is not None
    for folder in start.ancestors():
        # The roles in the home folder are the user's own, and no project's.
        is_personal = not in_repository and folder.root != start.root and folder.root == Path.home()
        if spec_in(folder) or (not is_personal and _holds_roles(folder)):
            return folder.root
    return None


def project_root(start: Workspace, prefer_spec: bool = False) -> Workspace:
    """The nearest project; failing that the repository, or `start` itself.

    The guard keeps its records beside the spec, so `prefer_spec` passes over a nested folder that has only roles.
    """
    if prefer_spec and (spec := find_spec(start)):
        return start.at(spec.parent)
    return start.at(nearest_project(start) or start.repository_root or start.root)


def _marker_pattern() -> re.Pattern[str]:
    """Matches a path that shows its project's root, which is the text before the match."""
    markers = [re.escape(name) for name in SPEC_NAMES]
    for client in CLIENTS.values():
        # A link to a folder is listed as a file.
        links = (
            client.layout.agents_dir,
            None if client.layout.shares_folder else client.layout.agents_dir.partition("/")[0],
        )
        files = (*links, *client.layout.root_markers, client.layout.plugin_manifest)
        markers += [re.escape(file) for file in files if file]
        endings = "|".join(map(re.escape, client.layout.suffixes))
        markers += [f"{re.escape(own)}/(?!(?i:README)).*(?:{endings})" for own in client.layout.agents_dirs]
    return re.compile(f"(?:^|(?<=/))(?:{'|'.join(markers)})$")


def nested_roots(listing: list[str]) -> list[str]:
    """The projects among the listed files, as prefixes: "" for the listed folder itself, else with a final slash."""
    pattern = _marker_pattern()
    roots = {""}
    for path in listing:
        may_match = path.startswith(".") or "/." in path or path.endswith(SPEC_NAMES)
        if may_match and (found := pattern.search(path)):
            roots.add(path[: found.start()])
    return sorted(roots)


def nested_specs(top: Workspace, exclude: tuple[str, ...]) -> list[Path]:
    """The specs below `top`, but for those that git or `lint.exclude` hides."""
    found = (path for path in top.visible_files() if "/" in path and path.rpartition("/")[2] in SPEC_NAMES)
    return [top.root / path for path in found if not globs.covers(exclude, path) and top.is_file(path)]
