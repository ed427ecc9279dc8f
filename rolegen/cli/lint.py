"""`rolegen lint`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import FINDINGS, Directory, paint, say, show_diff
from rolegen.core.files import apply
from rolegen.core.findings import plural

_DEFAULT_BASELINE = Path(".rolegen-baseline.json")
_MAX_PASSES = 5


def _ids(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def lint(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files or folders. Default: the project.")] = None,
    format: Annotated[Literal["text", "json", "sarif", "github"], typer.Option(help="The output's form.")] = "text",
    select: Annotated[list[str] | None, typer.Option(metavar="RULES", help="Run only these rules.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULES", help="Do not run these rules.")] = None,
    fail_on: Annotated[
        Literal["note", "warning", "error", "never"] | None,
        typer.Option(help="The lowest severity that exits 1. Default: warning."),
    ] = None,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Leave out the findings in FILE.")] = None,
    write_baseline: Annotated[
        bool,
        typer.Option("--write-baseline", help=f"Accept all findings, into --baseline or {_DEFAULT_BASELINE}."),
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Make the fixes that are certainly right.")] = False,
    unsafe_fixes: Annotated[bool, typer.Option("--unsafe-fixes", help="Also those that change meaning.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show the fixes, and write nothing.")] = False,
    directory: Directory = None,
) -> None:
    """Find the faults that make a gate rot, in specs and in hand-written role files."""
    from rolegen.lint import engine, report

    paths = paths or []
    if write_baseline and baseline is None and paths and (paths[0].suffix == ".json" or not paths[0].exists()):
        baseline = paths.pop(0)  # `--write-baseline FILE`
    outcome = engine.lint(paths, _ids(select), _ids(ignore))
    if fix or diff:
        from rolegen.lint.fixes import plan_fixes

        for _ in range(_MAX_PASSES):
            changes = plan_fixes(outcome.findings, unsafe_fixes)
            if diff:
                show_diff(changes)
                raise typer.Exit(FINDINGS if changes else 0)
            if not changes:
                break
            apply(Path.cwd(), changes)
            for change in changes:
                say(f"fixed {change.path}", sys.stderr)
            outcome = engine.lint(paths, _ids(select), _ids(ignore))
    if write_baseline or baseline or _DEFAULT_BASELINE.is_file():
        from rolegen.lint import baseline as baselines

        baseline = baseline or _DEFAULT_BASELINE
        if write_baseline:
            baselines.write_baseline(baseline, outcome)
            say(f"wrote {plural(len(outcome.findings), 'finding')} to {baseline}", sys.stderr)
        baselines.subtract_baseline(baseline, outcome)
    printers = {"json": report.as_json, "sarif": report.as_sarif, "github": report.as_github}
    print(printers[format](outcome) if format in printers else report.as_text(outcome, paint()))
    if fail_on != "never":
        outcome.fail_on = fail_on or outcome.fail_on
        raise typer.Exit(FINDINGS if outcome.fails() else 0)
