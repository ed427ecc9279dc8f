"""Format the paths in a message to an agent."""

from collections.abc import Iterable

_MAX_SHOWN = 20


def format_paths(paths: Iterable[str]) -> str:
    """Return the paths in backticks, separated by commas. A long list ends with "and 5 more"."""
    all_paths = list(paths)
    shown = ", ".join(f"`{path}`" for path in all_paths[:_MAX_SHOWN])
    return f"{shown} and {len(all_paths) - _MAX_SHOWN} more" if len(all_paths) > _MAX_SHOWN else shown
