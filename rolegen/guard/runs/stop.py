"""Decide whether a role may stop, or is sent back: told what to fix and made to continue. That happens at most once."""

from __future__ import annotations

from ..dialects.base import Dialect
from ..event import Event, format_paths
from ..kernel import files, journal
from ..kernel.zones import Zones
from . import state
from .run import Run

_MAX_RECORDED_OUTSIDE_ZONE = 100


def handle_stop(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    """Check the run, write its receipts, and return a message about its problems, if there is one to send.

    The message sends the role back. If the client cannot do that, it goes to the role's caller.
    """
    state_path = event.run_file if dialect.has_reliable_stop else state.likely_file(event)
    saved = state.load(state_path)
    if saved is None and not dialect.has_reliable_stop:
        return None  # the start was missed, or this stop was already handled
    run = Run(zones, event, saved or state.start(zones, event, is_late=True))

    outside_zone = run.changes_outside_zone()
    recorded = outside_zone[:_MAX_RECORDED_OUTSIDE_ZONE]
    problems: list[str] = []
    given: list[journal.GivenVerdict] = []
    if run.role["verdict"]:
        from .verdict_check import VerdictChecker

        checker = VerdictChecker(run, recorded)
        checker.check_all()
        problems, given = checker.problems, checker.given
    problems += _reply_problems(run, dialect)
    messages = [*problems, _outside_zone_message(run, outside_zone)] if outside_zone else problems

    if outside_zone and not run.state.was_sent_back:
        event.log("stray", files=recorded, uncertain=run.others_may_have_used_shell)
    if messages and dialect.can_send_back and not (run.state.was_sent_back or event.was_sent_back):
        event.log("sent-back", problems=problems)
        state.save(state_path, run.state._replace(reply="", was_sent_back=True))
        return " ".join([*messages, "Then give your whole reply again."])
    event.log("stop", kind=run.role["kind"], verdicts=given, problems=problems, outside_zone=recorded)
    files.remove(state_path)
    return None if dialect.can_send_back else " ".join(messages)


def _reply_problems(run: Run, dialect: Dialect) -> list[str]:
    """Return the ways in which the reply breaks the role's return contract."""
    contract = run.role["returns"]
    is_reply_unavailable = not run.reply and not dialect.has_reliable_stop
    if not contract or is_reply_unavailable:
        return []
    from ..kernel.replies import faults

    return [f"Return contract: {problem}." for problem in faults(run.reply, contract)]


def _outside_zone_message(run: Run, outside_zone: list[str]) -> str:
    others = "Another agent or the user" if run.others_may_have_used_shell else "The user"
    return (
        f"These files outside the zone of {run.zones.called(run.event.role)} changed during its run: "
        f"{format_paths(outside_zone)}. {others} may have done it, so leave them as they are. "
        "Say in the reply which of them the run's own commands changed."
    )
