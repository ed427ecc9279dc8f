"""Format the audit as short text, a table or Markdown. Each starts by saying whether the verifier is called."""

import math
import re
from collections import Counter
from typing import NamedTuple

from rolegen.audit.activity import Week
from rolegen.audit.model import ADVICE_PREFIX, EVERY_CLIENT, Check
from rolegen.core.findings import plural
from rolegen.core.terminal import Paint, table, visible

_BARS = "▁▂▃▄▅▆▇█"
# The maximum length of the short text when no check fails.
_MAX_LINES = 15
# The checks that the summary shows even when they are `ok`, and whose failures come first.
_KEY_CHECKS = ("called", "calls", "last-run", "spawned", "release", "duck-broken", "duck-clean", "routing")
# The checks whose reason the summary shows when they are `unknown`. Other unknown checks are only named.
_EXPLAINED_IF_UNKNOWN = {*_KEY_CHECKS, "exists", "factcheck"} - {"last-run"}


class _Summary(NamedTuple):
    """The checks that are shown without `--verbose`, with identical results merged."""

    failures: list[Check]
    advice: list[Check]
    """The `ok` checks that have a hint."""
    facts: list[Check]
    """The checks that need no action, but show whether the verifier is being called."""


def answer(checks: list[Check]) -> str:
    """Return one sentence that says whether the verifier is being called."""
    if all(check.check == "routing" for check in checks):
        return _routing_answer(checks)
    if not any(check.role for check in checks):
        return "No: none of the roles here is a verifier (a role whose verdict decides whether work is done)."
    evidence = [check for check in checks if check.check in ("called", "last-run")]
    not_called = [check for check in evidence if check.status == "fail"]
    called = [check for check in evidence if check.status == "ok" and check.check == "called"]
    has_verdicts = [check for check in evidence if check.status == "ok" and check.check == "last-run"]
    has_failures = any(check.status == "fail" for check in checks)
    if not_called:
        clients = dict.fromkeys(check.client for check in not_called if check.client != EVERY_CLIENT)
        where = f" on {', '.join(clients)}" if clients else ""
        return f"No: {_role_names(not_called)} is not being called{where}."
    if called:
        caveat = ", but the gate has problems to fix" if has_failures else ""
        return f"Yes: {_role_names(called)} is being called{caveat}."
    if has_failures:
        return "The gate has problems to fix, and no record shows whether the verifier is being called."
    if has_verdicts:
        names = _role_names(has_verdicts)
        return f"Probably: no conversation here shows a call, but {names} has given verdicts, and none is overdue."
    return "Unknown: the verifier can be called, but no record shows whether it is."


def _routing_answer(checks: list[Check]) -> str:
    failed = [check for check in checks if check.status == "fail"]
    if failed:
        return f"No: the main agent does not call {_role_names(failed)} as intended."
    if any(check.status == "unknown" for check in checks):
        return "Unknown: some requests could not be tried."
    return "Yes: the main agent calls each role as intended."


def as_routing_text(checks: list[Check], paint: Paint) -> str:
    """Return the output of `--routing` alone: the answer, then a line for each request."""
    lines = [paint(visible(answer(checks)), "bold")]
    for check in checks:
        status = paint(check.status, check.status) + " " * (len("unknown") - len(check.status))
        lines.append(f"{status}  {visible(f'{check.role} on {check.client}: {check.detail}')}")
        lines += [f"         fix: {visible(line)}" for line in _hint_lines(check)]
    return "\n".join(lines)


def _role_names(checks: list[Check]) -> str:
    return ", ".join(dict.fromkeys(f"`{check.role}`" for check in checks))


def _merge_identical(checks: list[Check]) -> list[Check]:
    """Merge the checks that differ only in their client, and then those that differ only in their role.

    The `client` and `role` of a merged check are lists with commas between the names. `figures` is dropped.
    """
    clients_by_result: dict[Check, list[str]] = {}
    for check in checks:
        result = check._replace(client="", figures=None)
        clients_by_result.setdefault(result, []).append(check.client)
    roles_by_result: dict[Check, list[str]] = {}
    for check, clients in clients_by_result.items():
        result = check._replace(client=", ".join(dict.fromkeys(clients)), role=None)
        roles_by_result.setdefault(result, []).append(check.role or "")
    return [result._replace(role=", ".join(roles)) for result, roles in roles_by_result.items()]


def _subject(check: Check) -> str:
    """Return a check's name with what it is about, such as "called (verifier on claude)"."""
    where = [part for part in (check.role, check.client) if part and part != EVERY_CLIENT]
    return f"{check.check} ({' on '.join(where)})" if where else check.check


def _summarize(checks: list[Check]) -> _Summary:
    failures = [check for check in checks if check.status == "fail"]
    failures.sort(key=lambda check: check.check not in _KEY_CHECKS)
    advice = [check for check in checks if check.status == "ok" and check.help]
    facts = [check for check in checks if check.status == "ok" and check.check in _KEY_CHECKS]
    facts += [check for check in checks if check.status == "unknown" and check.check in _EXPLAINED_IF_UNKNOWN]
    # An unknown `called` check goes last, so that it is the first to be cut from a long list.
    facts.sort(key=lambda check: check.check == "called" and check.status == "unknown")
    return _Summary(_merge_identical(failures), _merge_identical(advice), _merge_identical(facts))


def _hint_lines(check: Check) -> list[str]:
    return [line for line in check.help.split("\n") if line]


def as_text(checks: list[Check], paint: Paint) -> str:
    """Return the default output: the answer, the facts behind it, what to fix, and the totals."""
    summary = _summarize(checks)
    actions = []
    for check in summary.failures:
        text = f"{_subject(check)}: {check.detail}"
        actions.append(f"{paint('fail', 'fail')} {visible(text)}")
        actions += [f"  fix: {visible(line)}" for line in _hint_lines(check)]
    for check in summary.advice:
        reason = f"{check.detail.removeprefix(ADVICE_PREFIX)}; " if check.detail.startswith(ADVICE_PREFIX) else ""
        text = f"{_subject(check)}: {reason}{check.help}"
        actions.append(f"{paint('advice', 'warning')} {visible(text)}")

    unknown = dict.fromkeys(check.check for check in checks if check.status == "unknown")
    ending = [f"Not known: {', '.join(unknown)}."] if unknown else []
    ending.append(f"{_totals(checks)} --verbose shows every check.")

    facts = ["  " + visible(f"{_subject(check)}: {check.detail}") for check in summary.facts]
    other_lines = 2 + len(ending) + len(summary.advice)  # The 2 are the answer and the blank line.
    max_facts = _MAX_LINES - other_lines
    if len(facts) > max_facts:
        kept = max(max_facts - 1, 0)
        facts[kept:] = [f"  and {plural(len(facts) - kept, 'more line')}"]
    return "\n".join([paint(visible(answer(checks)), "bold"), *facts, "", *actions, *ending])


def _totals(checks: list[Check]) -> str:
    counts = Counter(check.status for check in checks)
    return f"{counts['fail']} failed, {counts['ok']} ok, {counts['unknown']} unknown."


def _failures_first(checks: list[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: check.status != "fail")


def as_table(checks: list[Check], paint: Paint) -> str:
    """Return the `--verbose` output: a table of every check, followed by each distinct hint once."""
    rows = [["CLIENT", "ROLE", "CHECK", "STATUS", "DETAIL"]]
    rows += [[check.client, check.role or "-", check.check, check.status, check.detail] for check in checks]
    checks_by_hint: dict[tuple[str, str], list[str]] = {}
    for check in _failures_first(checks):
        if check.help:
            label = "fix" if check.status == "fail" else "advice"
            for line in check.help.split("\n"):
                checks_by_hint.setdefault((label, line), []).append(check.check)
    hints = [
        f"{label} ({', '.join(dict.fromkeys(names))}): {visible(line)}"
        for (label, line), names in checks_by_hint.items()
    ]
    return "\n".join([visible(answer(checks)), "", table(rows, paint), "", *hints, _totals(checks)])


def escape_markdown(text: str) -> str:
    """Return `text` on one line, with a backslash before each character that Markdown or GitHub would interpret."""
    return re.sub(r"[\\`*_\[\]<>|&~@#]", lambda match: "\\" + match[0], visible(text.replace("\n", "; ")))


def _sparkline(counts: list[int]) -> str:
    """Return one bar for each count, scaled to the largest. Only a count of 0 gets the lowest bar."""
    largest = max(*counts, 1)
    return "".join(_BARS[math.ceil(count * (len(_BARS) - 1) / largest)] for count in counts)


def _weekly_table(weeks: list[Week]) -> list[str]:
    """Return the lines of a Markdown table of commits and verdicts by week, or no lines if there were neither."""
    if not any(week.commits or week.verdicts for week in weeks):
        return []
    dates = [week.monday.partition("-")[2] for week in weeks]  # Without the year.
    lines = ["| Week of | |" + "".join(f" {date} |" for date in dates), "|---|---|" + "--:|" * len(weeks)]
    series = {"Commits": [week.commits for week in weeks], "Verdicts": [week.verdicts for week in weeks]}
    for name, counts in series.items():
        lines.append(f"| {name} | {_sparkline(counts)} |" + "".join(f" {count} |" for count in counts))
    return [*lines, ""]


def as_markdown(checks: list[Check], weeks: list[Week]) -> str:
    """Return the Markdown output: the summary, the activity by week, and a collapsed table of every check."""
    summary = _summarize(checks)
    headline = escape_markdown(answer(checks).replace("`", ""))
    lines = ["## Gate audit", "", f"**{headline}**", ""]
    for label, group in (("**fail** ", summary.failures), ("advice ", summary.advice), ("", summary.facts)):
        for check in group:
            detail = check.detail.removeprefix(ADVICE_PREFIX)
            lines.append(f"- {label}{escape_markdown(_subject(check))}: {escape_markdown(detail)}")
            lines += [f"  - {escape_markdown(line)}" for line in _hint_lines(check)]
    lines += ["", *_weekly_table(weeks), f"<details><summary>{_totals(checks)}</summary>", ""]
    lines += ["| Client | Role | Check | Status | Detail | Fix |", "|---|---|---|---|---|---|"]
    for check in _failures_first(checks):
        cells = (
            check.client,
            escape_markdown(check.role or ""),
            check.check,
            "**fail**" if check.status == "fail" else check.status,
            escape_markdown(check.detail),
            escape_markdown(check.help),
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([*lines, "", "</details>"])
