"""Infer `write` and `shell` from a role's twins, and keep each client's own keys. Nothing is ever loosened."""

from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.project.roles import is_reviewer
from rolegen.prose.reading import reading, scope
from rolegen.prose.scope import as_glob
from rolegen.runtime.kernel import globs
from rolegen.spec.values import write_fault


class Rights(NamedTuple):
    """`doubt` is what the user must be told where the twins disagree."""

    write: str | list[str]
    shell: bool
    extras: dict[str, dict[str, Any]]
    doubt: str = ""


def _stated(twin: RoleFile) -> tuple[str, ...]:
    """A place for a report is a zone only for a role that reviews: any other has more to write than that."""
    said = scope(twin.prompt.text, "")
    return tuple(map(as_glob, said.paths)) if said.is_limit or is_reviewer(twin) else ()


def _zone(twins: list[RoleFile]) -> list[str]:
    """The zone that the prompts state, if they agree, it reads as globs, and it holds all they are told to write."""
    stated = set(map(_stated, twins)) - {()}
    zone = list(dict.fromkeys(stated.pop())) if len(stated) == 1 else []
    if not zone or any(write_fault(glob) or glob.startswith("*") for glob in zone):
        return []
    ordered = (order.subject for twin in twins for order in reading(twin.prompt.text).writes if "/" in order.subject)
    return zone if all(globs.covers(zone, globs.fill(as_glob(path), "x")) for path in ordered) else []


def infer(twins: list[RoleFile]) -> Rights:
    closed = [twin for twin in twins if twin.says_readonly]
    granted = [twin for twin in twins if twin.grants_writing]
    zone = _zone(twins)
    says_nothing = any(scope(twin.prompt.text, twin.description).nothing for twin in twins)
    write: str | list[str] = "undecided"
    if (closed or says_nothing) and not granted and (not zone or len(closed) == len(twins)):
        write = "none"
    elif zone and not closed and not any(twin.says_unconfined for twin in twins):
        write = zone
    doubt = ""
    if closed and len(closed) < len(twins):
        titles = " and ".join(CLIENTS[twin.client].title for twin in closed)
        chosen = "all of them now write nothing" if write == "none" else "each keeps its rights until you set `write`"
        doubt = f"it is read-only only for {titles}; {chosen}"
    elif write == "none" and not closed:
        doubt = "its prompt says that it writes nothing, so it loses its editing tools; set `write` to keep them"
    state = "zone" if isinstance(write, list) else write
    extras = {twin.client: CLIENTS[twin.client].format.own_keys(twin, state) for twin in twins}
    return Rights(write, twins[0].has_shell, extras, doubt)
