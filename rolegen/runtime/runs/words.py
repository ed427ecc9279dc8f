"""Paths in a message to an agent."""

from collections.abc import Iterable

_MAX_NAMED = 20


def listed(paths: Iterable[str]) -> str:
    every = list(paths)
    named = ", ".join(f"`{path}`" for path in every[:_MAX_NAMED])
    return f"{named} and {len(every) - _MAX_NAMED} more" if len(every) > _MAX_NAMED else named
