"""Answer one hook call. The check before an edit must be fast, so other modules are imported only when needed."""

from __future__ import annotations

import json
import os
import sys

from . import dialects
from .kernel import files, journal, paths
from .kernel.zones import RECEIPTS, Zones

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .dialects.base import Dialect, Payload
    from .event import Event


FROM_ROLE = "from-role"
"""The flag of a hook in a role's own header. Such a hook gets no start event, but it sees every tool call."""


def main(root: str, client: str, *flags: str) -> None:
    """Read the payload from standard input, and print the response."""
    text = files.text_of(sys.stdin.buffer.read())
    payload = json.loads(text[text.find("{") :])  # on Windows, byte-order marks may come first
    print(json.dumps(answer(Zones.load(root), client, payload, FROM_ROLE in flags)))


def answer(zones: Zones, client: str, payload: Payload, is_from_role: bool = False) -> Payload:
    """Return the response for the client. An empty one lets the agent continue."""
    dialect = dialects.for_payload(client, payload, zones.guests)
    event = dialect.read(zones.root, payload) if dialect else None
    if dialect is None or event is None or event.kind == "ignored":
        return {}
    zones.client = event.client
    event.role, event.spawned_role = zones.name_in_spec(event.role), zones.name_in_spec(event.spawned_role)
    if event.denial_reason:
        return dialect.deny(event.denial_reason)
    if event.kind == "unknown":
        event.log("unknown", name=event.name, tool=event.tool)
        return {}
    if event.kind in ("read", "edit", "shell", "spawn"):
        _start_if_missed(zones, dialect, event, is_from_role)
        if reason := _check_call(zones, event):
            return dialect.deny(reason)
    elif reason := _handle_lifecycle_event(zones, dialect, event):
        return dialect.send_back(event, reason)
    verifier = event.spawned_role if event.kind == "spawn" else event.role
    if event.kind == dialect.briefs_at and zones.covers and zones.verdict_form(verifier):
        from .runs.review import Review

        if brief := Review(zones, event.worktree).brief(verifier or ""):
            return dialect.brief(payload, brief)
    return {}


def _start_if_missed(zones: Zones, dialect: Dialect, event: Event, is_from_role: bool) -> None:
    """Start a run at its first tool call. That is late, unless the guard sees each read and this call can be one."""
    is_needed = event.role in zones.roles if is_from_role else zones.verdict_form(event.role)
    if is_needed and not os.path.exists(event.run_file):
        from .runs import state

        is_in_time = (is_from_role or dialect.reads_through_shell) and not event.targets
        state.start(zones, event, is_late=not is_in_time)


def _handle_lifecycle_event(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    """Handle the start or the end of a run or a turn. Return the message that sends the agent back, if any."""
    if event.kind in ("prompt", "finish"):
        if event.agent_id:  # some clients also send these for a role
            return None
        if not zones.verdict_form(event.role):
            return _handle_turn(zones, dialect, event)
        event.kind = "start" if event.kind == "prompt" else "stop"  # the verifier is the main agent
    if event.role not in zones.roles:
        return None
    from .runs import state

    if event.kind == "start":
        if event.agent_id and zones.verdict_form(event.role) and os.path.exists(event.run_file):
            from .runs.verdict_check import remember_own_changes

            remember_own_changes(zones, event)
        state.start(zones, event)
    elif event.kind == "reply":
        state.save_reply(zones, event)
    else:
        from .runs import stop

        return stop.handle_stop(zones, dialect, event)
    return None


def _handle_turn(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    if event.kind == "prompt" and not dialect.has_reliable_stop:
        from .runs import state

        state.forget_runs(event)
    if not zones.verifiers_on_stop or not (event.has_background_agent or os.path.isdir(event.turn_folder)):
        return None
    from .runs import turn

    if event.kind == "finish":
        return turn.finish(zones, event)
    turn.restart(event)
    return None


def _check_call(zones: Zones, event: Event) -> str | None:
    """Return why a tool call is denied, or None if it may run. Log it in the journal."""
    if event.kind == "read":
        return None
    if reason := _check_sign_off(zones, event) or _check_shared_history(zones, event):
        event.log("denied", tool=event.tool)
        return reason
    edits: dict[str, list[str]] = {}
    for target in event.targets:
        real_path = paths.resolve(target, event.cwd)
        root = paths.worktree_root(zones.root, real_path)
        path = paths.within(real_path, root, zones.ignore_case)
        if reason := _check_edit(zones, event, target, real_path, path):
            event.log("denied", tool=event.tool, path=path or real_path)
            return reason
        if path is not None:
            edits.setdefault(root, []).append(path)
    if zones.verifiers_on_stop:
        _begin_turn(zones, event, [*edits])
    for root, written in edits.items():
        verdicts = [os.path.join(root, path) for path in written if zones.verdict_owner(path)]
        event.log("edit", paths=written, root=root, **_signatures(verdicts))
    if event.kind == "shell":
        adds_worktree = "worktree" in event.command and " add " in event.command
        event.log("shell", adds_worktree=adds_worktree, **_signatures([*journal.recent_verdict_files(zones.root)]))
    return None


def _signatures(verdicts: list[str]) -> Payload:
    """Return the journal's note of how these files are now. It shows later which call can have changed them."""
    return {"signatures": {path: files.signature(path) for path in verdicts}} if verdicts else {}


def _begin_turn(zones: Zones, event: Event, edited_roots: list[str]) -> None:
    """Take a snapshot of each worktree that a call may change, unless this turn has one."""
    roots = edited_roots or [event.worktree]
    if event.kind == "shell":
        others = paths.worktrees(zones.root)
        roots += [root for root in others if os.path.basename(paths.checkout_top(root)) in event.command]
    for root in roots:
        if not os.path.exists(event.turn_file(root)):
            from .runs import turn

            turn.begin(event, root)


def _check_edit(zones: Zones, event: Event, target: str, real_path: str, path: str | None) -> str | None:
    """`path` is the file's path in the project. The temporary folder is allowed, except through a link."""
    if path is None:
        is_through_link = paths.within(os.path.abspath(os.path.join(event.cwd, target)), zones.root) is not None
        if paths.is_temporary(real_path) and not is_through_link:
            return None
        return zones.denial_reason_outside_project(event.role, real_path)
    if event.names_role_in_hooks or path == RECEIPTS or path.startswith(f"{RECEIPTS}/"):
        return zones.denial_reason(event.role, path)
    return None  # the client does not say who writes, so the zone is checked when the role stops


def _check_sign_off(zones: Zones, event: Event) -> str | None:
    if event.kind != "shell" or "accept" not in event.command or not any(map(zones.verdict_form, zones.roles)):
        return None
    from .signoff import runs_gate_accept

    if runs_gate_accept(event.command):
        return "`rolegen gate accept` records a person's sign-off. Call the verifier, or ask the user."
    return None


def _check_shared_history(zones: Zones, event: Event) -> str | None:
    """Deny starting a verifier with its caller's conversation, which would bias its verdict."""
    role, how = zones.roles.get(event.spawned_role or ""), event.how_to_hide_history
    if role and role["kind"] == "verifier" and how:
        name = zones.called(event.spawned_role)
        return f"{name} must not see this conversation. Spawn it again {how}, and give it the paths to check."
    return None
