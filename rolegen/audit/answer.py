"""Reduce the checks to one answer for each verifier: yes, no, or cannot tell."""

from collections.abc import Iterable
from datetime import UTC, datetime

from rolegen.audit.called import Evidence
from rolegen.audit.model import Answer, Check
from rolegen.clients import CLIENTS
from rolegen.core.findings import plural

# The checks whose failure makes the answer a no, and what it then says. For each client, the first one counts.
REASONS_FOR_NO = {
    **dict.fromkeys(("exists", "loads", "callable", "listed", "spawned"), "{role} cannot be called{on}"),
    **dict.fromkeys(("delegation", "told"), "the main agent is not told to call {role}{on}"),
    **dict.fromkeys(("verdict-writable", "writes-verdict"), "{role} cannot deliver a verdict{on}"),
    **dict.fromkeys(("called", "last-run"), "the main agent does not call {role}{on}"),
    "routing": "the main agent does not call {role} as intended{on}",
}
# The checks that are `unknown` only if the project has a fault that may or may not stop the verifier.
_DOUBTS = ("loads", "callable", "verdict-writable")


def listing(items: Iterable[str]) -> str:
    """Return "a", "a and b" or "a, b and c", with each item once."""
    *first, last = dict.fromkeys(items)
    return f"{', '.join(first)} and {last}" if first else last


def on_clients(checks: Iterable[Check]) -> str:
    """Return " on " and the titles of the checks' clients, or "" if no check is about one client."""
    titles = [CLIENTS[check.client].title for check in checks if check.client in CLIENTS]
    return f" on {listing(titles)}" if titles else ""


def missing_verifiers(checks: list[Check]) -> list[Answer]:
    """Return a no if the project has no verifier, or lacks one on a client that needs it."""
    lacking = [check for check in checks if (check.check, check.role) == ("exists", None)]
    if any(check.role for check in checks):
        lacking = [check for check in lacking if check.status == "fail"]
    detail = f"none of the roles{on_clients(lacking)} is a verifier, whose verdict decides whether work is done."
    return [Answer(None, "no", detail)] if lacking else []


def answer_for(name: str, all_checks: list[Check], receipts: Evidence | None = None) -> Answer:
    """Return the answer for one role. `receipts` is what its receipts show, if it has any."""
    checks, role = [check for check in all_checks if check.role == name], f"`{name}`"

    def having(status: str, *ids: str) -> list[Check]:
        return [check for each in ids for check in checks if (check.check, check.status) == (each, status)]

    if failed := having("fail", *REASONS_FOR_NO):
        at_fault = {check.client for check in (*failed, *having("unknown", *_DOUBTS))}
        sound = on_clients(check for check in having("ok", "verdict-writable") if check.client not in at_fault)
        others = f" It is set up correctly{sound}." if sound and on_clients(failed) else ""
        return Answer(name, "no", f"{_reasons(role, failed)}.{others}")
    if doubts := having("unknown", *_DOUBTS):
        return Answer(name, "unknown", f"{role} may not work{on_clients(doubts)}: {doubts[0].detail}.")

    evidence = [_from_receipts(receipts)] if receipts else [_from_records(each) for each in having("ok", "called")]
    claim = "is being called" if evidence else "can be called"
    if tested := on_clients(having("ok", "writes-verdict")):
        evidence.append(f"it started and gave a verdict in a test{tested}")
    if having("ok", "routing") and not having("unknown", "routing"):
        evidence.append("the main agent treated each sample request as intended")
    if evidence:
        return Answer(name, "yes", f"{role} {claim}: {'; '.join(evidence)}.")

    if not having("ok", "exists"):
        return Answer(name, "unknown", f"some requests for {role} could not be tried.")
    step = "run this again after an agent has finished a change"
    if not having("unknown", "spawned"):
        step += ", or test the installed clients now with `rolegen audit --live`, which needs no account"
    if having("ok", "last-run"):
        return Answer(name, "unknown", f"there are verdicts of {role}, but no receipt shows who wrote them.", step)
    return Answer(name, "unknown", f"nothing in the setup stops {role}, but no call is on record yet.", step)


def _reasons(role: str, failed: list[Check]) -> str:
    """Return why the answer is no. A fault in the setup explains the missing calls, so these are then left out."""
    first_by_client = {check.client: check for check in reversed(failed)}
    by_reason: dict[str, list[Check]] = {}
    for check in failed:
        if first_by_client[check.client] is check and (check.client in CLIENTS or not by_reason):
            by_reason.setdefault(REASONS_FOR_NO[check.check], []).append(check)
    return "; ".join(reason.format(role=role, on=on_clients(checks)) for reason, checks in by_reason.items())


def _from_receipts(found: Evidence) -> str:
    days = (datetime.now(UTC) - found.last).days if found.last else 0
    when = f"{plural(days, 'day')} ago" if days > 0 else "less than a day ago"
    if not found.judged:
        return f"its latest verdict was {when}"
    share = f"{found.judged} of the last {found.changes} merged changes"
    share = share if found.changes > 1 else "the last merged change"
    return f"it judged {share}, most recently {when}, and rejected {found.failed or 'none'}"


def _from_records(called: Check) -> str:
    figures, client = called.figures or {}, CLIENTS[called.client].title
    if not figures["called_in"]:
        return f"{client} last called it on {figures['last_called']}"
    share = f"{figures['called_in']} of the last {plural(figures['conversations'], 'conversation')} that edited files"
    return f"{client} called it in {share}, most recently on {figures['last_called']}"
