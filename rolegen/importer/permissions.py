"""Infer a role's `write` and `shell` from its files. An imported role never gets a permission that it did not have."""

from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.project.roles import is_reviewer
from rolegen.prose.analysis import analyse_prompt, scope
from rolegen.prose.scope import as_glob
from rolegen.runtime.kernel import globs
from rolegen.spec.values import write_fault


class Permissions(NamedTuple):
    """What an imported role may do, as the keys of a spec."""

    write: str | list[str]
    """`none`, `undecided`, or the globs of its zone."""
    shell: bool
    client_keys: dict[str, dict[str, Any]]
    """The header keys to keep under each client's name."""
    warning: str = ""
    """A note for the user if the files disagree about writing, or if the role loses its editing tools."""


def _stated_globs(twin: RoleFile) -> tuple[str, ...]:
    """Return the globs that one prompt limits its role to.

    "Write only to `docs/`" is a limit for any role. "Save the report to `docs/a.md`" is one only for a reviewer,
    because any other role has more to write than its report.
    """
    stated = scope(twin.prompt.text, "")
    return tuple(map(as_glob, stated.paths)) if stated.is_limit or is_reviewer(twin) else ()


def _stated_zone(twins: list[RoleFile]) -> list[str]:
    """Return the zone that the prompts state, or an empty list if it is not certain.

    The prompts must agree, the paths must be valid globs that do not start with `*`, and the zone must cover every
    path that the prompts tell the role to write.
    """
    stated = {_stated_globs(twin) for twin in twins} - {()}
    if len(stated) != 1:
        return []
    zone = list(dict.fromkeys(stated.pop()))
    if any(write_fault(glob) or glob.startswith("*") for glob in zone):
        return []
    for twin in twins:
        for instruction in analyse_prompt(twin.prompt.text).writes:
            path = instruction.subject
            if "/" in path and not globs.covers(zone, globs.fill(as_glob(path), "x")):
                return []
    return zone


def infer_permissions(twins: list[RoleFile]) -> Permissions:
    """Return the permissions of a role. `write` is `undecided` unless its headers and prompts settle it."""
    read_only = [twin for twin in twins if twin.says_readonly]
    all_read_only = len(read_only) == len(twins)
    header_grants_writing = any(twin.grants_writing for twin in twins)
    zone = _stated_zone(twins)
    prompt_forbids_writing = any(scope(twin.prompt.text, twin.description).nothing for twin in twins)
    write: str | list[str] = "undecided"
    if (read_only or prompt_forbids_writing) and not header_grants_writing and (not zone or all_read_only):
        write = "none"
    elif zone and not read_only and not any(twin.says_unconfined for twin in twins):
        write = zone
    warning = ""
    if read_only and not all_read_only:
        titles = " and ".join(CLIENTS[twin.client].title for twin in read_only)
        if write == "none":
            result = "it is now read-only for every client"
        else:
            result = "each client keeps its permissions until you set `write`"
        warning = f"it is read-only only for {titles}; {result}"
    elif write == "none" and not read_only:
        warning = "its prompt says that it writes nothing, so it loses its editing tools; set `write` to keep them"
    write_mode = "zone" if isinstance(write, list) else write
    client_keys = {twin.client: CLIENTS[twin.client].format.own_keys(twin, write_mode) for twin in twins}
    if write == "none" and not twins[0].has_shell:
        # `write` and `shell` then imply this key. If it were kept, it would override a later change to them.
        for client, keys in client_keys.items():
            keys.pop(CLIENTS[client].format.readonly_key, None)
    return Permissions(write, twins[0].has_shell, client_keys, warning)
