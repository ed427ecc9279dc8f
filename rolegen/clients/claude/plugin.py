"""Roles that ship in a plugin."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from rolegen.clients import config
from rolegen.clients.base import Settings

MANIFEST = ".claude-plugin/plugin.json"


def prefixes(root: Path, folders: Iterable[str]) -> list[str]:
    """Hooks know a plugin's role as `PLUGIN:NAME`. These are the plugins that hold one of `folders`."""
    homes = {home for folder in folders for home in (PurePosixPath(folder), *PurePosixPath(folder).parents)}
    manifests = (config.read_config(root, str(home / MANIFEST), Settings()) for home in homes)
    return sorted({f"{data['name']}:" for _, data in filter(None, manifests) if isinstance(data.get("name"), str)})
