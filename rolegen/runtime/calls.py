"""Judge a tool call before it runs, and journal it."""

from __future__ import annotations

import os

from .kernel import paths
from .kernel.zones import RECEIPTS, Zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .event import Event


def objection(zones: Zones, event: Event) -> str | None:
    """Why the call must not run; None if it may."""
    if reason := _against_sign_off(event) or _against_shared_history(zones, event):
        event.note("denied", tool=event.tool)
        return reason
    if reason := _against_edits(zones, event):
        return reason
    if event.kind == "shell":
        event.note("shell")
    return None


def _against_edits(zones: Zones, event: Event) -> str | None:
    allowed = []
    root = zones.root
    for target in event.targets:
        real = paths.resolve(target, event.cwd)
        root = paths.root_for(zones.root, real)
        path = paths.within(real, root, zones.fold)
        if path is None:
            reason = _against_leaving(zones, event, target, real)
        elif event.names_writer or path.startswith(RECEIPTS):
            reason = zones.objection(event.role, path)
            allowed.append(path)
        else:
            reason = None  # the writer may well be the verifier; its stop will tell
        if reason:
            event.note("denied", tool=event.tool, path=path or real)
            return reason
    if allowed and root != zones.root:
        event.note("edit", paths=allowed, root=root)
    elif allowed:
        event.note("edit", paths=allowed)
    return None


def _against_leaving(zones: Zones, event: Event, target: str, real: str) -> str | None:
    """The temporary folder is open to all, but not through a link in the project."""
    is_through_link = paths.within(os.path.abspath(os.path.join(event.cwd, target)), zones.root) is not None
    if paths.is_scratch(real) and not is_through_link:
        return None
    return zones.outside_objection(event.role, real)


def _against_sign_off(event: Event) -> str | None:
    if event.kind != "shell" or "accept" not in event.command:
        return None
    from .signoff import signs_off

    if signs_off(event.command):
        return "`rolegen gate accept` records a person's sign-off. Call the verifier, or ask the user."
    return None


def _against_shared_history(zones: Zones, event: Event) -> str | None:
    role = zones.roles.get(event.spawned or "")
    if role and role["kind"] == "verifier" and event.shared_history:
        how = event.shared_history
        return f"`{event.spawned}` must not see this conversation. Spawn it again {how}, and hand it paths."
    return None
