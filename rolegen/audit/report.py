"""The audit as a table, for a terminal or a CI summary."""

import re
from collections import Counter

from rolegen.audit.model import Check
from rolegen.core.terminal import Paint, table, visible


def _tally(checks: list[Check]) -> str:
    counts = Counter(check.status for check in checks)
    return f"{counts['fail']} failed, {counts['ok']} ok, {counts['unknown']} unknown."


def as_text(checks: list[Check], paint: Paint) -> str:
    rows = [[check.client, check.role or "-", check.check, check.status, check.detail] for check in checks]
    ranked = sorted((check for check in checks if check.help), key=lambda check: check.status != "fail")
    hints: dict[tuple[str, str], list[str]] = {}
    for check in ranked:
        hints.setdefault(("fix" if check.status == "fail" else "advice", check.help), []).append(check.check)
    notes = [f"{kind} ({', '.join(dict.fromkeys(names))}): {visible(text)}" for (kind, text), names in hints.items()]
    return "\n".join(
        [table([["CLIENT", "ROLE", "CHECK", "STATUS", "DETAIL"], *rows], paint), "", *notes, _tally(checks)]
    )


def _cell(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~@#]", lambda char: "\\" + char[0], visible(text))


def as_markdown(checks: list[Check]) -> str:
    lines = [
        "## Gate audit",
        "",
        _tally(checks),
        "",
        "| Client | Role | Check | Status | Detail | Fix |",
        "|---" * 6 + "|",
    ]
    for check in sorted(checks, key=lambda check: check.status != "fail"):
        status = "**fail**" if check.status == "fail" else check.status
        cells = (check.client, _cell(check.role or ""), check.check, status, _cell(check.detail), _cell(check.help))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
