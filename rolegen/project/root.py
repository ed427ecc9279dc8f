"""Which project a folder belongs to. Every command asks here."""

import re
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
from rolegen.core import tree
from rolegen.runtime.kernel import globs
from rolegen.spec.load import find_spec, spec_in
from rolegen.spec.model import SPEC_NAMES


def _could_be_role(client: Client, path: str) -> bool:
    return path.endswith(client.suffixes) and not path.rpartition("/")[2].upper().startswith("README")


def _holds_roles(folder: Path) -> bool:
    """An agents folder that is empty, or holds only a README, does not make a project."""
    for client in CLIENTS.values():
        if any(_could_be_role(client, path) for own in client.agents_dirs for path in tree.walk(folder, own)):
            return True
    return False


def nearest_project(start: Path) -> Path | None:
    """The nearest folder at or above `start` that has a spec or a client's roles."""
    in_repository = tree.repository_root(start) is not None
    for folder in tree.ancestors(start):
        # The roles in the home folder are the user's own, and no project's.
        is_personal = not in_repository and folder != start and folder == Path.home()
        if spec_in(folder) or (not is_personal and _holds_roles(folder)):
            return folder
    return None


def project_root(start: Path, prefer_spec: bool = False) -> Path:
    """The nearest project; failing that the repository, or `start` itself.

    The guard keeps its records beside the spec, so `prefer_spec` passes over a nested folder that has only roles.
    """
    if prefer_spec and (spec := find_spec(start)):
        return spec.parent
    return nearest_project(start) or tree.repository_root(start) or start


def _marker_pattern() -> re.Pattern[str]:
    """Matches a path that shows its project's root, which is the text before the match."""
    markers = [re.escape(name) for name in SPEC_NAMES]
    for client in CLIENTS.values():
        # A link to a folder is listed as a file.
        links = (client.agents_dir, None if client.shares_folder else client.agents_dir.partition("/")[0])
        files = (*links, *client.root_markers, client.plugin_manifest)
        markers += [re.escape(file) for file in files if file]
        endings = "|".join(map(re.escape, client.suffixes))
        markers += [f"{re.escape(own)}/(?!(?i:README)).*(?:{endings})" for own in client.agents_dirs]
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


def nested_specs(top: Path, exclude: tuple[str, ...]) -> list[Path]:
    """The specs below `top`, but for those that git or `lint.exclude` hides."""
    found = (path for path in tree.visible_files(top) if "/" in path and path.rpartition("/")[2] in SPEC_NAMES)
    return [top / path for path in found if not globs.covers(exclude, path) and (top / path).is_file()]
