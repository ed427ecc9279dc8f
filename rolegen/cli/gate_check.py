"""`rolegen gate check`, `accept` and `prune`."""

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
    reviews: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            envvar="ROLEGEN_REVIEWS",
            help="For `gate.approvals`: the pull request's reviews, oldest first, each as `REVIEWER STATE COMMIT`.",
        ),
    ] = None,
    author: Annotated[
        str | None,
        typer.Option(metavar="NAME", envvar="ROLEGEN_AUTHOR", help="With --reviews: the pull request's author."),
    ] = None,
    directory: Directory = None,
) -> None:
    """Exit 1 if a changed file or a finished task has not passed review.

    This applies to each changed file that `gate.covers` matches, and to each task file whose status is accepted.
    It needs a passing verdict on the change as it is now, a person's sign-off, or an exempt author.
    Without --since, a file is changed if it differs from HEAD. Nested projects are checked too.
    """
    from rolegen.gate import report
    from rolegen.gate.check import check_project, read_reviews
    from rolegen.gate.projects import gated_projects, paths_by_project
    from rolegen.lint.reports import annotations
    from rolegen.project.versions import Versions, git_errors_refused

    # During `git commit -a`, git tells the hook which index it will commit.
    versions = Versions(workspace(), since, staged, os.environ.get("GIT_INDEX_FILE", ""))
    approvals = read_reviews(workspace().read(reviews).text, author) if reviews else []
    reports = []
    with git_errors_refused():
        projects = gated_projects(versions)
        named = paths_by_project(projects, files or [], versions.on_disk)
        for project in projects:
            if project.specs and (not named or project.root in named):
                with working_in(project.root):
                    reports.append(check_project(project, versions, named.get(project.root, []), approvals))

    start, is_only_project = working_folder(), len(projects) == 1
    scope = "checked" if named else f"{'staged' if staged else 'changed'} since {since or 'HEAD'}"
    if format == "json":
        print_json(**report.as_json(reports, min(projects[0].root, start)))
    elif format == "github":
        top = versions.on_disk.repository_root or start
        for line in annotations([finding for each in reports for finding in report.as_findings(each, top)]):
            print(line)
        for each in reports:
            for line in report.pass_lines(each, top):
                say(f"- {line}")  # GitHub takes a line that starts with `::` for a command
            for line in report.summary_lines(each, start, scope, is_only_project):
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
    override: Annotated[bool, typer.Option("--override", help="Also overrule a failing verdict.")] = False,
    directory: Directory = None,
) -> None:
    """Approve changed files or a task yourself, instead of the reviewing agent.

    This writes a receipt, the record of a review, that `gate check` accepts. It exits 1 if a path stays blocked,
    as one that was failed does without --override. With `enforce: true`, agents are not allowed to run this command.
    """
    from rolegen.gate.accept import plan_sign_off
    from rolegen.gate.check import branches_of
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
            branches = branches_of(project, versions)
            if branches and (not named or project.root in named):
                with working_in(project.root):
                    plans[project.root] = plan_sign_off(branches, named.get(project.root, []), reason.strip(), override)

    for root, plan in plans.items():
        written = [f"{RECEIPTS}/{receipts.write(str(root), receipt)}" for receipt in plan.receipts]
        if written:
            say(f"Signed off {_listed(root, plan.accepted)}. Commit {_listed(root, written)}.")
        for path, why in plan.refused.items():
            say(f"{display_path(root, path)} stays blocked: {why}.", sys.stderr)
    if not any(plan.receipts or plan.refused for plan in plans.values()):
        say(f"Nothing was signed off: {'no covered file there has changed' if named else 'nothing is blocked'}.")
        raise typer.Exit(EXIT_FINDINGS if named else 0)
    raise typer.Exit(EXIT_FINDINGS if any(plan.refused for plan in plans.values()) else 0)


def prune(
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="The branch that work is merged into. Default: the main branch.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files.")] = False,
    directory: Directory = None,
) -> None:
    """Delete the verdicts and receipts of work that is already merged.

    They stay in git's history, where `gate check` and `rolegen audit` still find them. Commit the deletion.
    """
    from rolegen.gate.model import Gate
    from rolegen.gate.projects import gated_projects
    from rolegen.gate.prune import prunable
    from rolegen.project.versions import Versions, git_errors_refused

    versions = Versions(workspace(), since)
    with git_errors_refused():
        specs = [project.own for project in gated_projects(versions) if project.own]
        found = [(spec.root, path) for spec in specs for path in prunable(Gate(spec, versions))]
    for root, path in found:
        if dry_run:
            say(f"would remove {display_path(root, path)}")
        else:
            (root / path).unlink(missing_ok=True)
    if not found:
        say("Nothing to prune: no merged work has a receipt here.")
    elif not dry_run:
        say(f"Removed {plural(len(found), 'file')}: the verdicts and receipts of merged work. Commit that.")


def _listed(root: Path, paths: list[str]) -> str:
    shown = ", ".join(display_path(root, path) for path in paths[:_MAX_PATHS_NAMED])
    return shown + (f" and {plural(len(paths) - _MAX_PATHS_NAMED, 'other')}" if len(paths) > _MAX_PATHS_NAMED else "")
