"""`rolegen lint`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rolegen.cli.common import FINDINGS, Directory, paint, say, show_diff, workspace
from rolegen.core.files import rebased
from rolegen.core.findings import plural

if TYPE_CHECKING:
    from rolegen.lint.engine import Outcome

_WITHOUT_HISTORY = (
    "stale-reference and checklist-drift skipped the checks that need its history. In CI, use `fetch-depth: 0`."
)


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
        typer.Option("--write-baseline", help="Accept all findings, into --baseline or .rolegen-baseline.json."),
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Make the fixes that are certainly right.")] = False,
    unsafe_fixes: Annotated[bool, typer.Option("--unsafe-fixes", help="Also those that change meaning.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show the fixes, and write nothing.")] = False,
    directory: Directory = None,
) -> None:
    """Find the faults that make a gate rot, in specs and in hand-written role files."""
    from rolegen.lint import engine
    from rolegen.lint.baseline import default_file

    paths = paths or []
    if write_baseline and baseline is None and paths and paths[0].suffix == ".json":
        baseline = paths.pop(0)  # `--write-baseline FILE.json`
    run = partial(engine.lint, workspace(), paths, _ids(select), _ids(ignore))
    outcome = run()
    if diff:
        from rolegen.lint.fixes import plan_fixes

        changes = plan_fixes(outcome, unsafe_fixes)
        show_diff(changes)
        raise typer.Exit(FINDINGS if changes else 0)
    if fix:
        from rolegen.lint.fixes import fix_all

        outcome, fixed = fix_all(outcome, unsafe_fixes, run)
        for path in fixed:
            say(f"fixed {path}", sys.stderr)
    if file := baseline or default_file(workspace(), write_baseline):
        _use_baseline(outcome, file, write_baseline)
    print(_report(outcome, format))
    if outcome.history_gap:
        say(f"note: {outcome.history_gap}, so {_WITHOUT_HISTORY}", sys.stderr)
    if fail_on != "never":
        outcome.fail_on = fail_on or outcome.fail_on
        raise typer.Exit(FINDINGS if outcome.fails() else 0)


def _use_baseline(outcome: "Outcome", file: Path, write: bool) -> None:
    from rolegen.lint.baseline import Baseline

    baseline = Baseline(workspace(), file)
    if write:
        baseline.write(outcome.findings)
        say(f"wrote {plural(len(outcome.findings), 'finding')} to {file}", sys.stderr)
    baseline.subtract_from(outcome)


def _report(outcome: "Outcome", format: str) -> str:
    from rolegen.lint.reporters import github, json, sarif, text

    for_programs = {"json": json.as_json, "sarif": sarif.as_sarif, "github": github.as_github}
    if format in ("sarif", "github"):  # a forge wants paths from the repository's root
        top = workspace().repository_root or outcome.start
        outcome.findings = [rebased(finding, outcome.start, top) for finding in outcome.findings]
    return for_programs[format](outcome) if format in for_programs else text.as_text(outcome, paint())
