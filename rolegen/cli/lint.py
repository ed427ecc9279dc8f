"""`rolegen lint`, and `rolegen lsp`, which lints in an editor."""

import gc
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rolegen.cli.common import EXIT_FINDINGS, Directory, paint, progress, say, show_diff, workspace
from rolegen.core.files import rebased
from rolegen.core.findings import Refusal, plural, refusal

if TYPE_CHECKING:
    from rolegen.lint.engine import Outcome

Format = Annotated[Literal["text", "json", "sarif", "github"], typer.Option(help="The output format.")]


def _rule_ids(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def lint(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files or folders. Default: the project.")] = None,
    format: Format = "text",
    select: Annotated[list[str] | None, typer.Option(metavar="RULES", help="Run only these lint rules.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULES", help="Skip these lint rules.")] = None,
    fail_on: Annotated[
        Literal["note", "warning", "error", "never"] | None,
        typer.Option(help="Exit 1 for a finding of this severity or higher. Default: warning."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Report only what is new since this branch split from REF.")
    ] = None,
    notes: Annotated[bool, typer.Option("--notes", help="Show each note, instead of one line of counts.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Do not report the findings that are recorded in FILE.")
    ] = None,
    write_baseline: Annotated[
        bool,
        typer.Option(
            "--write-baseline",
            help="Record the current findings in --baseline or .rolegen-baseline.json, so that only new ones fail.",
        ),
    ] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Apply the safe automatic fixes.")] = False,
    unsafe_fixes: Annotated[
        bool,
        typer.Option("--unsafe-fixes", help="With --fix or --diff, include fixes that may change a role's meaning."),
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show the fixes as a diff, and write nothing.")] = False,
    directory: Directory = None,
) -> None:
    """Find mistakes in role files, such as a header that does not load or an outdated instruction.

    It checks hand-written role files and rolegen.yaml, and needs no setup. `rolegen rules` lists the checks.
    """
    paths = paths or []
    if write_baseline and baseline is None and paths and paths[0].suffix == ".json":
        baseline = paths.pop(0)  # `--write-baseline FILE.json`
    if since and write_baseline:
        raise refusal("--since would leave findings out of the baseline", "run --write-baseline without it")
    run = partial(_run, paths, _rule_ids(select), _rule_ids(ignore), since, format)
    outcome = run()
    if diff:
        from rolegen.lint.fixes import plan_fixes

        changes = plan_fixes(outcome, unsafe_fixes)
        show_diff(changes)
        raise typer.Exit(EXIT_FINDINGS if changes else 0)
    if fix:
        from rolegen.lint.fixes import fix_all

        outcome, fixed = fix_all(outcome, unsafe_fixes, run)
        for path in fixed:
            say(f"fixed {path}", sys.stderr)
    use_baseline(outcome, baseline, write_baseline)
    with_notes = notes or bool(select) or (fail_on or outcome.fail_on) == "note"
    print_outcome(outcome, format, with_notes)
    if fail_on != "never":
        outcome.fail_on = fail_on or outcome.fail_on
        raise typer.Exit(EXIT_FINDINGS if outcome.fails() else 0)


def _run(paths: list[Path], select: list[str], ignore: list[str], since: str | None, format: str) -> "Outcome":
    """Run lint. If an error in a file stops it, a format for programs gets that error as a finding."""
    from rolegen.project.history import GitAnswers

    start = workspace()
    # In a large repository, git takes as long to list the commits as Python takes to import the rules.
    answers = GitAnswers(start) if start.root == start.repository_root and not select else None
    if answers:
        answers.read_history_ahead()
        answers.visible_files.start()
    from rolegen.lint import engine

    try:
        with progress("Checking roles") as show:
            if since:
                from rolegen.lint.since import lint_since

                return lint_since(since, start, paths, select, ignore, show, answers)
            return engine.lint(start, paths, select, ignore, show, answers)
    except Refusal as refused:
        errors = [rebased(each, refused.root or start.root, start.root) for each in refused.findings if each.place.path]
        if errors and format != "text":
            findings = [each._replace(rule=each.rule or "invalid-spec", severity="error") for each in errors]
            print_outcome(engine.Outcome(start.root, findings), format, with_notes=True)
        raise


def use_baseline(outcome: "Outcome", file: Path | None = None, write: bool = False) -> None:
    """Remove the baseline's findings from `outcome`. With `write`, first save all of them in the baseline."""
    from rolegen.lint.baseline import Baseline, default_file

    file = file or default_file(workspace(), write)
    if file is None:
        return
    baseline = Baseline(workspace(), file)
    if write:
        baseline.write(outcome.findings, kept=baseline.unchecked_entries(outcome))
        say(f"wrote {plural(len(outcome.findings), 'finding')} to {file}", sys.stderr)
    baseline.subtract_from(outcome)


def print_outcome(outcome: "Outcome", format: str, with_notes: bool) -> None:
    from rolegen.lint import reports

    formatters = {"json": reports.as_json, "sarif": reports.as_sarif, "github": reports.as_github}
    if format in ("sarif", "github"):  # code hosts expect paths relative to the repository's root
        top = workspace().repository_root or outcome.start
        outcome.findings = [rebased(finding, outcome.start, top) for finding in outcome.findings]
    print(formatters[format](outcome) if format in formatters else reports.as_text(outcome, paint(), with_notes))
    for skipped in outcome.skipped:
        say(f"not checked: {skipped}", sys.stderr)


def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", help="Has no effect. Some editors pass it.")] = False,
    directory: Directory = None,
) -> None:
    """Run the language server, which shows lint's findings in an editor.

    The editor starts this command, and talks to it on standard input and output.
    """
    if find_spec("pygls") is None:
        hint = "install rolegen with its `lsp` extra: `pip install '.[lsp]'` in a clone of rolegen"
        raise refusal("the language server needs the package pygls, which is not installed", hint)
    from rolegen.lsp.server import serve

    gc.enable()  # The entry point turns it off, because the other commands are short.
    serve()
