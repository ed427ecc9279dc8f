"""Check a tool call before it runs, and log it in the journal."""

from __future__ import annotations

import os

from .kernel import paths
from .kernel.zones import RECEIPTS, Zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .event import Event


def check(zones: Zones, event: Event) -> str | None:
    """Return why the call is denied, or None if it may run. The `_check_` functions below do the same."""
    if reason := _check_sign_off(event) or _check_shared_history(zones, event):
        event.log("denied", tool=event.tool)
        return reason
    if reason := _check_edits(zones, event):
        return reason
    if event.kind == "shell":
        event.log("shell")
    return None


def _check_edits(zones: Zones, event: Event) -> str | None:
    """Deny a call that writes a file that its agent may not write."""
    allowed = []
    root = zones.root
    for target in event.targets:
        real_path = paths.resolve(target, event.cwd)
        root = paths.worktree_root(zones.root, real_path)
        path = paths.within(real_path, root, zones.ignore_case)
        if path is None:
            reason = _check_outside_project(zones, event, target, real_path)
        elif event.names_role_in_hooks or path.startswith(f"{RECEIPTS}/"):
            reason = zones.denial_reason(event.role, path)
            allowed.append(path)
        else:
            reason = None  # the client does not say who writes, so the zone is checked when the role stops
        if reason:
            event.log("denied", tool=event.tool, path=path or real_path)
            return reason
    if allowed and root != zones.root:
        event.log("edit", paths=allowed, root=root)
    elif allowed:
        event.log("edit", paths=allowed)
    return None


def _check_outside_project(zones: Zones, event: Event, target: str, real_path: str) -> str | None:
    """Check a write outside the project. The temporary folder is allowed, except through a link in the project."""
    unresolved_path = os.path.abspath(os.path.join(event.cwd, target))
    is_through_link = paths.within(unresolved_path, zones.root) is not None
    if paths.is_temporary(real_path) and not is_through_link:
        return None
    return zones.denial_reason_outside_project(event.role, real_path)


def _check_sign_off(event: Event) -> str | None:
    """Deny `rolegen gate accept`, which only a person may run."""
    if event.kind != "shell" or "accept" not in event.command:
        return None
    from .signoff import runs_gate_accept

    if runs_gate_accept(event.command):
        return "`rolegen gate accept` records a person's sign-off. Call the verifier, or ask the user."
    return None


def _check_shared_history(zones: Zones, event: Event) -> str | None:
    """Deny starting a verifier with its caller's conversation, which would bias its verdict."""
    name, how = event.spawned_role, event.how_to_hide_history
    role = zones.roles.get(name or "")
    if role and role["kind"] == "verifier" and how:
        return f"`{name}` must not see this conversation. Spawn it again {how}, and give it the paths to check."
    return None
