"""`rolegen gate check` and `rolegen gate accept`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import (
    EXIT_FINDINGS,
    Directory,
    display_path,
    print_findings,
    print_json,
    say,
    working_folder,
    workspace,
)
from rolegen.core.files import working_in
from rolegen.core.findings import plural, refusal

_Paths = Annotated[list[Path] | None, typer.Argument(help="Files in `gate.covers`, folders, globs or tasks.")]
_MAX_PATHS_NAMED = 5


def check(
    files: _Paths = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="REF", help="Check all that this branch changed since REF, and apply REF's gate too."),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check what is staged, as a pre-commit hook must.")] = False,
    format: Annotated[Literal["text", "json", "github"], typer.Option(help="The output format.")] = "text",
    directory: Directory = None,
) -> None:
    """Exit 1 if a changed file or a finished task has not passed review.

    This applies to each changed file that `gate.covers` matches, and to each task file whose status is accepted.
    It needs a passing verdict from the verifier, and what the verifier checked must not have changed since.
    Without --since, a file is changed if it differs from HEAD. Nested projects are checked too.
    """
    from rolegen.gate import report
    from rolegen.gate.check import check_project
    from rolegen.gate.projects import gated_projects, paths_by_project
    from rolegen.lint.reports import annotations
    from rolegen.project.versions import Versions, git_errors_refused

    # During `git commit -a`, git tells the hook which index it will commit.
    versions = Versions(workspace(), since, staged, os.environ.get("GIT_INDEX_FILE", ""))
    reports = []
    with git_errors_refused():
        projects = gated_projects(versions)
        named = paths_by_project(projects, files or [], versions.on_disk)
        for project in projects:
            if project.specs and (not named or project.root in named):
                with working_in(project.root):
                    reports.append(check_project(project, versions, named.get(project.root, [])))

    start, is_only_project = working_folder(), len(projects) == 1
    scope = "checked" if named else f"{'staged' if staged else 'changed'} since {since or 'HEAD'}"
    if format == "json":
        print_json(**report.as_json(reports, min(projects[0].root, start)))
    elif format == "github":
        top = versions.on_disk.repository_root or start
        for line in annotations([finding for each in reports for finding in report.as_findings(each, top)]):
            print(line)
        for line in (line for each in reports for line in report.summary_lines(each, start, scope, is_only_project)):
            say(line)
    else:
        for each in reports:
            print_findings(each.problems, each.root)
            for line in report.text_lines(each, start, scope, is_only_project):
                say(line)
    raise typer.Exit(EXIT_FINDINGS if any(each.is_blocked for each in reports) else 0)


def accept(
    reason: Annotated[str, typer.Option(help="Why you approve. This is saved in a file that you commit.")],
    files: _Paths = None,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Approve all that `gate check --since REF` blocks.")
    ] = None,
    directory: Directory = None,
) -> None:
    """Approve changed files or a task yourself, instead of the reviewing agent.

    This writes a receipt, the record of a review, that `gate check` accepts. It does not override a failing verdict,
    and exits 1 if a path stays blocked. With `enforce: true`, agents are not allowed to run this command.
    """
    from rolegen.gate.accept import plan_sign_off
    from rolegen.gate.check import gates_of
    from rolegen.gate.projects import gated_projects, paths_by_project
    from rolegen.guard.kernel import receipts
    from rolegen.guard.kernel.zones import RECEIPTS
    from rolegen.project.versions import Versions, git_errors_refused

    if not reason.strip():
        raise refusal("the reason is empty", "say what you checked yourself")
    if not files and not since:
        raise refusal("nothing is named to approve", "name files, a folder or a glob, or pass --since REF")
    versions, plans = Versions(workspace(), since), {}
    with git_errors_refused():
        projects = gated_projects(versions)
        named = paths_by_project(projects, files or [], versions.on_disk)
        for project in projects:
            gates = gates_of(project, versions, named.get(project.root, []))
            if gates and (not named or project.root in named):
                with working_in(project.root):
                    plans[project.root] = plan_sign_off(gates, named.get(project.root, []), reason.strip())

    for root, plan in plans.items():
        written = [f"{RECEIPTS}/{receipts.write(str(root), receipt)}" for receipt in plan.receipts]
        if written:
            say(f"Signed off {_listed(root, plan.accepted)}. Commit {_listed(root, written)}.")
        for path, why in plan.refused.items():
            say(f"{display_path(root, path)} stays blocked: {why}. Fix it, and have it checked again.", sys.stderr)
    if not any(plan.receipts or plan.refused for plan in plans.values()):
        say(f"Nothing was signed off: {'no covered file there has changed' if named else 'nothing is blocked'}.")
        raise typer.Exit(EXIT_FINDINGS if named else 0)
    raise typer.Exit(EXIT_FINDINGS if any(plan.refused for plan in plans.values()) else 0)


def _listed(root: Path, paths: list[str]) -> str:
    shown = ", ".join(display_path(root, path) for path in paths[:_MAX_PATHS_NAMED])
    return shown + (f" and {plural(len(paths) - _MAX_PATHS_NAMED, 'other')}" if len(paths) > _MAX_PATHS_NAMED else "")
