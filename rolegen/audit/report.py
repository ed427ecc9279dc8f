"""Format the audit of one checkout or of many, as text, Markdown or JSON. Each starts with the answer."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from rolegen.audit.activity import Week
from rolegen.audit.answer import REASONS_FOR_NO, listing, on_clients
from rolegen.audit.model import ADVICE_PREFIX, EVERY_CLIENT, Answer, Audit, Check, Status
from rolegen.core.findings import plural
from rolegen.core.terminal import Paint, table, visible

Audits = dict[str, Audit]
"""The audits by the name of their checkout. A single project's has the name ""."""

_WORDS = {"no": "No", "yes": "Yes", "unknown": "Cannot tell"}
_BARS = "▁▂▃▄▅▆▇█"
# The user has paid for these results, so they are shown even if they do not fail.
_ALWAYS_SHOWN = ("duck-broken", "duck-clean", "routing")
# What a check that is `unknown` has left open. The others state a limit or give advice, which is for `--verbose`.
_LEFT_OPEN = {
    "called": "recent conversations",
    "covered": "the changed files",
    "description": "its description",
    "exists": "a verifier",
    "factcheck": "the facts in the prompts",
    "guard": "the guard",
    "history": "the history",
    "lint": "some of lint's rules",
    "pin": "the shared roles",
    "spawned": "a real call",
    "told": "the delegation block",
    "writes-verdict": "a real verdict",
}
# The checks behind each key of a checkout's `checks` in JSON. The rest are under `other`.
_COLUMNS = {
    "called": ("called", "last-run"),
    "gate": ("covered", "gate"),
    **{name: (name,) for name in ("pin", "copy", "override", "lint")},
}


def headline(audit: Audit) -> str:
    """Return the answers on one line, with each no first. Verifiers that lack a yes for one reason share a sentence."""
    roles_by_answer: dict[Answer, list[str]] = {}
    for each in sorted(audit.answers, key=lambda each: list(_WORDS).index(each.answer)):
        role = f"`{each.role}`"
        shared = each.detail if each.answer == "yes" else each.detail.replace(role, "\0", 1)
        roles_by_answer.setdefault(Answer(None, each.answer, shared), []).append(role)
    sentences = [
        f"{_WORDS[each.answer]}: " + each.detail.replace("\0", listing(roles))
        for each, roles in roles_by_answer.items()
    ]
    if audit.failures and not any(each.answer == "no" for each in audit.answers):
        sentences.append(f"{plural(len(_merged(audit.failures)), 'problem')} to fix.")
    return " ".join(sentences)


def _merged(checks: list[Check]) -> list[Check]:
    """Merge the checks that differ only in their client, and then those that differ only in their role."""
    clients_by_result: dict[Check, list[str]] = {}
    for check in checks:
        clients_by_result.setdefault(check._replace(client="", figures=None), []).append(check.client)
    roles_by_result: dict[Check, list[str]] = {}
    for check, clients in clients_by_result.items():
        result = check._replace(client=", ".join(dict.fromkeys(clients)), role=None)
        roles_by_result.setdefault(result, []).append(check.role or "")
    return [result._replace(role=", ".join(roles)) for result, roles in roles_by_result.items()]


def _results(audit: Audit) -> Iterator[tuple[Check, str]]:
    """Yield the checks that get a line of their own, each with that line. The reasons for a no come first."""
    shown = [check for check in audit.checks if check.status == "fail" or check.check in _ALWAYS_SHOWN]
    for check in _merged(sorted(shown, key=lambda check: check.check not in REASONS_FOR_NO)):
        where = " on ".join(part for part in (check.role, check.client) if part and part != EVERY_CLIENT)
        yield check, f"{check.check} ({where}): {check.detail}" if where else f"{check.check}: {check.detail}"


def _ending(audit: Audit, is_alone: bool) -> Iterator[str]:
    """Yield one sentence on what could not be checked and, unless this is one checkout of many, what to do next."""
    by_subject: dict[tuple[str, str], list[Check]] = {}
    for check in audit.checks:
        if check.status != "unknown" or check.check not in _LEFT_OPEN or check.detail.startswith(ADVICE_PREFIX):
            continue
        reason = "; ".join(filter(None, (check.detail, check.help)))
        if check.check == "called":
            if check.figures or not is_alone:  # With figures, there were records to read.
                continue
            reason = "this machine has no records that rolegen can read"
        # Several checks may be unknown for one reason. The first of them stands for the others.
        key = next((key for key in by_subject if key[1] == reason), (_LEFT_OPEN[check.check], reason))
        by_subject.setdefault(key, []).append(check)
    if by_subject:
        parts = (f"{subject}{on_clients(checks)} ({reason})" for (subject, reason), checks in by_subject.items())
        yield f"Not checked: {'; '.join(parts)}."
    if is_alone and not audit.failures:
        step = next((each.help for each in audit.answers if each.help and each.required), "")
        yield f"Nothing to fix. To find out, {step}." if step else "Nothing to fix."


def _totals(audits: Audits) -> str:
    if "" in audits:
        return f"--verbose shows all {plural(len(audits[''].checks), 'check')}, and advice."
    failed = sum(bool(audit.failures) for audit in audits.values())
    return f"{plural(len(audits), 'checkout')}: {failed} with a problem."


def _rows(audit: Audit) -> list[list[str]]:
    return [[check.client, check.role or "-", check.check, check.status, check.detail] for check in audit.checks]


def as_text(audits: Audits, paint: Paint, verbose: bool) -> str:
    """Return each audit's answer and its problems. `verbose` adds the advice, and a table of every check."""
    lines = []
    for name, audit in audits.items():
        # A CI runner would treat a line that starts with `::` as a command.
        label = f"./{name}: " if name.lstrip().startswith("::") else name and f"{name}: "
        body = []
        for check, text in _results(audit):
            body.append(f"{paint(check.status, check.status)} {visible(text)}")
            body += [f"  fix: {visible(line)}" for line in check.help.splitlines()]
        body += map(visible, _ending(audit, not name))
        if verbose:
            advice = _merged([check for check in audit.checks if check.help and check.status != "fail"])
            body += [visible(f"advice ({check.check}): {check.help}") for check in advice]
            body += ["", *table([["CLIENT", "ROLE", "CHECK", "STATUS", "DETAIL"], *_rows(audit)], paint).split("\n")]
        lines.append(paint(visible(label + headline(audit)), "bold"))
        lines += [f"  {line}".rstrip() for line in body] if name else body
    return "\n".join(lines if verbose and "" in audits else [*lines, _totals(audits)])


def _escape(text: str) -> str:
    """Return `text` on one line, with nothing that Markdown or GitHub would interpret but its plain code spans."""
    special = r"(`[^`|\\]+`(?!`))|[\\`*_\[\]<>|&~@#]"
    return re.sub(special, lambda found: found[1] or "\\" + found[0], visible(text.replace("\n", "; ")))


def _weekly_table(weeks: Sequence[Week]) -> list[str]:
    """Return the lines of a Markdown table of commits and verdicts by week, or no lines if there were neither."""
    if not any(week.commits or week.verdicts for week in weeks):
        return []
    dates = [week.monday.partition("-")[2] for week in weeks]  # Without the year.
    lines = ["| Week of | |" + "".join(f" {date} |" for date in dates), "|---|---|" + "--:|" * len(weeks)]
    series = {"Commits": [week.commits for week in weeks], "Verdicts": [week.verdicts for week in weeks]}
    for name, counts in series.items():
        bars = "".join(_BARS[math.ceil(count * (len(_BARS) - 1) / max(*counts, 1))] for count in counts)
        lines.append(f"| {name} | {bars} |" + "".join(f" {count} |" for count in counts))
    return [*lines, ""]


def as_markdown(audits: Audits) -> str:
    """Return what `as_text` does, with the activity by week and the table of every check folded away."""
    lines = [] if "" in audits else [f"**{_totals(audits)}**", ""]
    for name, audit in audits.items():
        lines += [f"## {_escape(name)}", ""] if name else []
        lines += [f"**{_escape(headline(audit))}**", ""]
        for check, text in _results(audit):
            lines.append(f"- **{check.status}** {_escape(text)}")
            lines += [f"  - Fix: {_escape(line)}" for line in check.help.splitlines()]
        lines += ["", *map(_escape, _ending(audit, not name)), ""]
        lines += ["<details><summary>Every check, and advice</summary>", "", *_weekly_table(audit.weeks)]
        lines += ["| Client | Role | Check | Status | Detail | Fix or advice |", "|---" * 6 + "|"]
        for row, check in zip(_rows(audit), audit.checks, strict=True):
            lines.append(f"| {' | '.join(map(_escape, [*row, check.help]))} |")
        lines += ["", "</details>", ""]
    return "\n".join(lines).rstrip()


def as_json(audits: Audits) -> dict[str, Any]:
    if "" not in audits:
        return {"checkouts": [{"path": name, **_answers(audit), **_columns(audit)} for name, audit in audits.items()]}
    audit = audits[""]
    checks, weeks = [check._asdict() for check in audit.checks], [week._asdict() for week in audit.weeks]
    return {**_answers(audit), "checks": checks, "weeks": weeks}


def _answers(audit: Audit) -> dict[str, Any]:
    return {"answer": headline(audit), "answers": [each._asdict() for each in audit.answers]}


def _columns(audit: Audit) -> dict[str, Any]:
    """Return the JSON of one checkout among many, which has one result for each group of checks."""
    error = next((check for check in audit.failures if check.check == "checkout"), None)
    groups = {column: [check for check in audit.checks if check.check in ids] for column, ids in _COLUMNS.items()}
    statuses: dict[str, Status] = {"no": "fail", "yes": "ok", "unknown": "unknown"}
    fix = next((check.help for check in audit.failures if check.check in REASONS_FOR_NO), "")
    groups["called"] = [
        Check("called", EVERY_CLIENT, each.role, statuses[each.answer], each.detail, each.help or fix)
        for each in audit.answers
        if each.required or each.answer == "no"
    ]
    groups["other"] = [check for check in audit.failures if not any(check.check in ids for ids in _COLUMNS.values())]
    cells = {}
    for column, checks in groups.items():
        status = min((check.status for check in checks), key=("fail", "unknown", "ok", "none").index, default="none")
        worst = [check for check in checks if check.status == status]
        cells[column] = {
            "status": "unknown" if error else status,
            "detail": "; ".join(dict.fromkeys(check.detail for check in worst)) or "there is nothing to report",
            "help": "\n".join(dict.fromkeys(check.help for check in worst if check.help)),
        }
    return {
        "error": {"detail": error.detail, "help": error.help} if error else None,
        "checks": cells,
        "lint_findings": next((check.figures["findings"] for check in groups["lint"] if check.figures), None),
        "shared": [{key: getattr(each, key) for key in ("name", "url", "ref", "commit")} for each in audit.origins],
    }
