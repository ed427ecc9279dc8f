"""Decide whether a role may stop, or is sent back: told what to fix and made to continue. That happens at most once."""

from __future__ import annotations

from ..dialects.base import Dialect
from ..event import Event
from ..kernel import replies, snapshot
from ..kernel.zones import Zones
from . import state
from .messages import format_paths
from .run import Run
from .verdict_check import MAX_RECORDED_OUTSIDE_ZONE, VerdictChecker


def handle_stop(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    """Check the run, write its receipts, and return a message about its problems, if there is one to send.

    The message sends the role back. If the client cannot do that, it goes to the role's caller.
    """
    state_path = state.path_of(event) if dialect.has_reliable_stop else state.latest_path_of(event)
    saved_state = state.load(state_path)
    if saved_state is None and not dialect.has_reliable_stop:
        return None  # the start was missed, or this stop was already handled
    run = Run(zones, event, saved_state or state.State.without_start(zones.root))

    outside_zone = run.changes_outside_zone()
    checker = VerdictChecker(run, outside_zone)
    checker.check_all()
    problems = checker.problems + _reply_problems(run, dialect)
    messages = [*problems, _outside_zone_message(run, outside_zone)] if outside_zone else problems

    recorded = outside_zone[:MAX_RECORDED_OUTSIDE_ZONE]
    if outside_zone and not run.was_sent_back:
        event.log("stray", files=recorded, uncertain=run.others_may_have_used_shell)
    was_sent_back = run.was_sent_back or event.was_sent_back
    if messages and dialect.can_send_back and not was_sent_back:
        event.log("sent-back", problems=problems)
        state.save(state_path, _state_for_second_try(run, checker.has_work_changed))
        return " ".join([*messages, "Then give your whole reply again."])
    event.log("stop", kind=run.role["kind"], verdicts=checker.given, problems=problems, outside_zone=recorded)
    state.delete(state_path)
    return None if dialect.can_send_back else " ".join(messages)


def _state_for_second_try(run: Run, has_work_changed: bool) -> state.State:
    """Return the state without its reply, and with a second snapshot if the role must check changed files again."""
    second_look = None
    if has_work_changed:
        second_look = {"tree": snapshot.take(run.root), "verdicts": state.verdict_signatures(run.root, run.role)}
    return run.state._replace(reply="", second_look=second_look)


def _reply_problems(run: Run, dialect: Dialect) -> list[str]:
    """Return the ways in which the reply breaks the role's return contract."""
    contract = run.role["returns"]
    is_reply_unavailable = not run.reply and not dialect.has_reliable_stop
    if not contract or is_reply_unavailable:
        return []
    return [f"Return contract: {problem}." for problem in replies.faults(run.reply, contract)]


def _outside_zone_message(run: Run, outside_zone: list[str]) -> str:
    others = "Another agent or the user" if run.others_may_have_used_shell else "The user"
    return (
        f"These files outside the zone of `{run.event.role}` changed during its run: {format_paths(outside_zone)}. "
        f"{others} may have done it, so leave them as they are. "
        "Say in the reply which of them the run's own commands changed."
    )
