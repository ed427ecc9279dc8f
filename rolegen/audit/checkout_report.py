"""Format the audit of many checkouts as text, Markdown or JSON. Each takes the rows by the name to show."""

from collections.abc import Iterator
from typing import Any

from rolegen.audit.checkout import COLUMNS, Cell, Checkout
from rolegen.audit.report import escape_markdown
from rolegen.core.findings import plural
from rolegen.core.terminal import Paint, table, visible

Rows = dict[str, Checkout]


def _statuses(row: Checkout) -> list[str]:
    if row.error:
        return ["error"] * len(COLUMNS)
    shown = {column: "-" if cell.status == "none" else cell.status for column, cell in row.cells.items()}
    if row.lint_findings:
        shown["lint"] += f" ({row.lint_findings})"
    return [shown[column] for column in COLUMNS]


def _explained(row: Checkout, verbose: bool) -> Iterator[tuple[str, Cell]]:
    """Yield the results to explain below the table, each with its label."""
    if row.error:
        yield "error", row.error
        return
    for column in COLUMNS:
        cell = row.cells[column]
        if verbose or cell.status == "fail" or (cell.status == "unknown" and column != "called"):
            yield f"{column} ({cell.status})", cell


def _totals(rows: Rows) -> str:
    failed = sum(row.has_problem for row in rows.values())
    unsure = sum(
        not row.has_problem and any(cell.status == "unknown" for cell in row.cells.values()) for row in rows.values()
    )
    return f"{plural(len(rows), 'checkout')}: {failed} with a problem, {unsure} more with an unknown result."


def as_text(rows: Rows, paint: Paint, verbose: bool) -> str:
    """Return a table with one row for each checkout, then each problem with its fix."""
    # A CI runner would treat a line that starts with `::` as a command.
    rows = {f"./{name}" if name.lstrip().startswith("::") else name: row for name, row in rows.items()}
    head = ["CHECKOUT", *map(str.upper, COLUMNS)]
    lines = [table([head, *([name, *_statuses(row)] for name, row in rows.items())], paint)]
    for name, row in rows.items():
        explained = list(_explained(row, verbose))
        lines += ["", paint(visible(name), "bold")] if explained else []
        for label, cell in explained:
            lines.append(f"  {label}: {visible(cell.detail)}")
            lines += [f"    fix: {visible(line)}" for line in cell.help.split("\n") if line]
    return "\n".join([*lines, "", _totals(rows)])


def as_markdown(rows: Rows, verbose: bool) -> str:
    lines = ["## Audit of checkouts", "", f"**{_totals(rows)}**", ""]
    lines += [f"| Checkout | {' | '.join(map(str.title, COLUMNS))} |", "|---" * (len(COLUMNS) + 1) + "|"]
    for name, row in rows.items():
        cells = [f"**{status}**" if status.startswith(("fail", "error")) else status for status in _statuses(row)]
        lines.append(f"| {escape_markdown(name)} | {' | '.join(cells)} |")
    lines.append("")
    for name, row in rows.items():
        for label, cell in _explained(row, verbose):
            lines.append(f"- {label} in {escape_markdown(name)}: {escape_markdown(cell.detail)}")
            lines += [f"  - Fix: {escape_markdown(line)}" for line in cell.help.split("\n") if line]
    return "\n".join(lines).rstrip()


def as_json(rows: Rows) -> list[dict[str, Any]]:
    return [
        {
            "path": name,
            "error": {"detail": row.error.detail, "help": row.error.help} if row.error else None,
            "checks": {column: row.cells[column]._asdict() for column in COLUMNS},
            "lint_findings": row.lint_findings,
            "shared": [
                {"name": origin.name, "url": origin.url, "ref": origin.ref, "commit": origin.commit}
                for origin in row.origins
            ],
        }
        for name, row in rows.items()
    ]
