"""The audit for people: the answer first, then what needs action."""

import math
import re
from collections import Counter

from rolegen.audit.activity import Week
from rolegen.audit.model import EVERY_CLIENT, Check
from rolegen.core.findings import plural
from rolegen.core.terminal import Paint, table, visible

_BARS = "▁▂▃▄▅▆▇█"
_MOST_LINES = 15
# Worth a line even when all is well.
_NEWS = ("called", "calls", "last-run", "spawned", "release", "duck-broken", "duck-clean")
_WORTH_A_REASON = {*_NEWS, "exists"} - {"last-run"}


def answer(checks: list[Check]) -> str:
    """Is the verifier being called?"""
    evidence = [check for check in checks if check.check in ("called", "last-run")]
    skipped = [check for check in evidence if check.status == "fail"]
    called = [check for check in evidence if check.status == "ok" and check.check == "called"]
    is_broken = any(check.status == "fail" for check in checks)
    if not any(check.role for check in checks):
        return "No: none of the roles here is a verifier, whose verdict decides whether work is done."
    if skipped:
        clients = dict.fromkeys(check.client for check in skipped if check.client != EVERY_CLIENT)
        return f"No: {_names(skipped)} is not being called{' on ' if clients else ''}{', '.join(clients)}."
    if called:
        return f"Yes: {_names(called)} is being called{', but the gate needs mending' if is_broken else ''}."
    if is_broken:
        return "The gate needs mending, and no record shows whether the verifier is being called."
    if given := [check for check in evidence if check.status == "ok"]:
        return f"Probably: no conversation here shows it, but {_names(given)} has given verdicts, and none is overdue."
    return "Unknown: the verifier can be called, but no record shows whether it is."


def _names(checks: list[Check]) -> str:
    return ", ".join(dict.fromkeys(f"`{check.role}`" for check in checks))


def _merged(checks: list[Check]) -> list[Check]:
    """What is alike on several clients, and then for several roles, is said once."""
    clients: dict[Check, list[str]] = {}
    for check in checks:
        clients.setdefault(check._replace(client="", figures=None), []).append(check.client)
    roles: dict[Check, list[str]] = {}
    for check, names in clients.items():
        roles.setdefault(check._replace(client=", ".join(dict.fromkeys(names)), role=None), []).append(check.role or "")
    return [check._replace(role=", ".join(names)) for check, names in roles.items()]


def _subject(check: Check) -> str:
    where = [part for part in (check.role, check.client) if part and part != EVERY_CLIENT]
    return f"{check.check} ({' on '.join(where)})" if where else check.check


def _sorted_out(checks: list[Check]) -> tuple[list[Check], list[Check], list[Check]]:
    """The failures, the advice, and the news."""
    failures = [check for check in checks if check.status == "fail"]
    failures.sort(key=lambda check: check.check not in _NEWS)
    fine = [check for check in checks if check.status == "ok"]
    news = [check for check in fine if check.check in _NEWS]
    news += [check for check in checks if check.status == "unknown" and check.check in _WORTH_A_REASON]
    news.sort(key=lambda check: (check.check, check.status) == ("called", "unknown"))
    return _merged(failures), _merged([check for check in fine if check.help]), _merged(news)


def as_text(checks: list[Check], paint: Paint) -> str:
    failures, advice, news = _sorted_out(checks)
    action = []
    for check in failures:
        action.append(f"{paint('fail', 'fail')} {visible(f'{_subject(check)}: {check.detail}')}")
        action += [f"  fix: {visible(line)}" for line in check.help.split("\n") if line]
    for check in advice:
        reason = f"{check.detail.removeprefix('advice: ')}; " if check.detail.startswith("advice: ") else ""
        action.append(f"{paint('advice', 'warning')} {visible(f'{_subject(check)}: {reason}{check.help}')}")
    unknown = dict.fromkeys(check.check for check in checks if check.status == "unknown")
    ending = [f"Not known: {', '.join(unknown)}."] if unknown else []
    ending.append(f"{_tally(checks)} --verbose shows every check.")
    facts = [f"  {visible(f'{_subject(check)}: {check.detail}')}" for check in news]
    room = _MOST_LINES - 2 - len(ending) - len(advice)
    if len(facts) > room:
        kept = max(room - 1, 0)
        facts[kept:] = [f"  and {plural(len(facts) - kept, 'more line')}"]
    return "\n".join([paint(visible(answer(checks)), "bold"), *facts, "", *action, *ending])


def _tally(checks: list[Check]) -> str:
    counts = Counter(check.status for check in checks)
    return f"{counts['fail']} failed, {counts['ok']} ok, {counts['unknown']} unknown."


def as_table(checks: list[Check], paint: Paint) -> str:
    rows = [[check.client, check.role or "-", check.check, check.status, check.detail] for check in checks]
    ranked = sorted((check for check in checks if check.help), key=lambda check: check.status != "fail")
    hints: dict[tuple[str, str], list[str]] = {}
    for check in ranked:
        for line in check.help.split("\n"):
            hints.setdefault(("fix" if check.status == "fail" else "advice", line), []).append(check.check)
    notes = [f"{kind} ({', '.join(dict.fromkeys(names))}): {visible(text)}" for (kind, text), names in hints.items()]
    return "\n".join(
        [
            visible(answer(checks)),
            "",
            table([["CLIENT", "ROLE", "CHECK", "STATUS", "DETAIL"], *rows], paint),
            "",
            *notes,
            _tally(checks),
        ]
    )


def _cell(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~@#]", lambda char: "\\" + char[0], visible(text.replace("\n", "; ")))


def _weekly(weeks: list[Week]) -> list[str]:
    if not any(week.commits or week.verdicts for week in weeks):
        return []
    lines = ["| Week of | |" + "".join(f" {week.monday[5:]} |" for week in weeks), "|---|---|" + "--:|" * len(weeks)]
    series = {"Commits": [week.commits for week in weeks], "Verdicts": [week.verdicts for week in weeks]}
    for name, counts in series.items():
        bars = "".join(_BARS[math.ceil(count * (len(_BARS) - 1) / max(*counts, 1))] for count in counts)
        lines.append(f"| {name} | {bars} |" + "".join(f" {count} |" for count in counts))
    return [*lines, ""]


def as_markdown(checks: list[Check], weeks: list[Week]) -> str:
    failures, advice, news = _sorted_out(checks)
    lines = ["## Gate audit", "", f"**{_cell(answer(checks).replace('`', ''))}**", ""]
    for label, group in (("**fail** ", failures), ("advice ", advice), ("", news)):
        for check in group:
            lines.append(f"- {label}{_cell(_subject(check))}: {_cell(check.detail.removeprefix('advice: '))}")
            lines += [f"  - {_cell(line)}" for line in check.help.split("\n") if line]
    lines += ["", *_weekly(weeks), f"<details><summary>{_tally(checks)}</summary>", ""]
    lines += ["| Client | Role | Check | Status | Detail | Fix |", "|---" * 6 + "|"]
    for check in sorted(checks, key=lambda check: check.status != "fail"):
        status = "**fail**" if check.status == "fail" else check.status
        cells = (check.client, _cell(check.role or ""), check.check, status, _cell(check.detail), _cell(check.help))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join([*lines, "", "</details>"])
