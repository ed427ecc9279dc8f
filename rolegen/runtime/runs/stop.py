"""Decide whether a role may stop. It is sent back once at most."""

from __future__ import annotations

from ..dialects.base import Dialect
from ..event import Event
from ..kernel import replies, snapshot
from ..kernel.zones import Zones
from . import state
from .certify import MAX_RECORDED_STRAYS, Certifier
from .run import Run
from .words import listed


def stop(zones: Zones, dialect: Dialect, event: Event) -> str | None:
    """What the role, or failing that its caller, must be told."""
    path = state.path_of(event) if dialect.stops_reliably else state.latest_path_of(event)
    started = state.load(path)
    if started is None and not dialect.stops_reliably:
        return None  # the start was missed, or this stop was answered already
    run = Run(zones, event, started or state.State(zones.root, 0, {}))
    strays = run.strays()
    certifier = Certifier(run, strays)
    certifier.certify_all()
    problems, given = certifier.problems + _contract_faults(run, dialect), certifier.given
    messages = [*problems, _stray_message(run, strays)] if strays else problems
    if strays and not run.was_sent_back:
        event.note("stray", files=strays[:MAX_RECORDED_STRAYS], uncertain=run.is_uncertain)
    if messages and dialect.can_send_back and not (run.was_sent_back or event.was_sent_back):
        event.note("sent-back", problems=problems)
        state.save(path, _for_second_try(run, certifier.has_moved))
        return " ".join([*messages, "Then give your whole reply again."])
    outside = strays[:MAX_RECORDED_STRAYS]
    event.note("stop", kind=run.role["kind"], verdicts=given, problems=problems, outside_zone=outside)
    state.forget(path)
    return None if dialect.can_send_back else " ".join(messages)


def _for_second_try(run: Run, has_moved: bool) -> state.State:
    look = None
    if has_moved:
        look = {"tree": snapshot.take(run.root), "verdicts": state.verdict_signatures(run.root, run.role)}
    return run.state._replace(reply="", second_look=look)


def _contract_faults(run: Run, dialect: Dialect) -> list[str]:
    contract, reply = run.role["returns"], run.reply
    if not contract or not (reply or dialect.stops_reliably):
        return []
    return [f"Return contract: {fault}." for fault in replies.faults(reply, contract)]


def _stray_message(run: Run, strays: list[str]) -> str:
    doubt = "Another agent or the user may have done it" if run.is_uncertain else "The user may have done it"
    return (
        f"These files outside the zone of `{run.event.role}` changed during its run: {listed(strays)}. {doubt}, "
        "so leave them as they are. Say in the reply which of them the run's own commands changed."
    )
