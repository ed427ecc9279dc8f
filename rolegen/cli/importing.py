"""`rolegen import`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolegen.cli.common import (
    Directory,
    client_names,
    display_path,
    say,
    show_diff,
    valid_spec,
    working_folder,
    workspace,
)
from rolegen.core.files import apply, relative, working_in
from rolegen.core.findings import plural, refusal

if TYPE_CHECKING:
    from rolegen.importer.plan import ImportPlan
    from rolegen.project.model import Project


def import_roles(
    paths: Annotated[list[Path] | None, typer.Argument(help="Role files or folders. Default: the project.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the spec, and write nothing.")] = False,
    prefer: Annotated[
        str | None,
        typer.Option(
            metavar="CLIENT",
            help="Give every client this one's text. With --update, use its edits where they disagree.",
        ),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Also copy hand edits of generated files into the spec.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Create or extend rolegen.yaml from the role files that you already have.

    The next `rolegen render` then marks those files as generated. Their paths, keys and prompts stay as they are.
    """
    from rolegen.importer.plan import plan_import, updating_baseline
    from rolegen.project.discover import absolute, discover
    from rolegen.project.root import nearest_project

    client_names([prefer] if prefer else [])  # refuses an unknown client
    if update and paths:
        raise refusal("--update reads the whole project", "leave out the paths; -C DIR picks the project")
    updated = _import_edits(prefer, dry_run) if update else set()
    merge_into = None if update else prefer
    named = [absolute(path, workspace()) for path in paths or [nearest_project(workspace()) or working_folder()]]
    imported_count = 0
    has_other_files = False  # generated roles, or documents in a folder of roles
    has_merged = has_skipped = False
    render_commands = []
    for project in discover(named, workspace()):
        files = []
        for file in project.handwritten_files:
            full_path = project.root / file.source.path
            if full_path not in updated and any(full_path.is_relative_to(path) for path in named):
                files.append(file)
        if len(project.files) > len(project.handwritten_files):
            has_other_files = True
        with working_in(project.root):
            if merge_into and project.spec and _merge(project, named, merge_into, dry_run):
                has_merged = True
                project = next(each for each in discover([project.root], workspace()) if each.root == project.root)
            plan = plan_import(project, files, merge_into, named)
            if not dry_run:
                with updating_baseline(project.workspace, {draft.name for draft in plan.drafts}):
                    apply(project.root, plan.changes)
        _print_import(project, plan, dry_run)
        imported_count += len(plan.drafts)
        has_skipped = has_skipped or bool(plan.skipped)
        if plan.drafts:
            folder = relative(project.root, working_folder())
            is_current_project = folder.strip("./") == ""  # ".", "..", "../.." and so on
            render_commands.append("`rolegen render`" if is_current_project else f"`rolegen render {folder}`")
    if not imported_count and not has_other_files and not update:
        if has_skipped:
            raise refusal("none of the roles could be imported", "correct them as the lines above say")
        raise refusal("found no role to import", "name the folder that contains your role files")
    if (updated or has_merged) and not imported_count:
        return
    summary = f"{'Would import' if dry_run else 'Imported'} {plural(imported_count, 'role')}."
    if imported_count and not dry_run:
        summary += f" Next: {', '.join(render_commands)}, then `rolegen lint`."
    say(summary)


def _print_import(project: "Project", plan: "ImportPlan", dry_run: bool) -> None:
    """Print the files written, the notes on each role, the files skipped, and the clients that got no roles."""
    from rolegen.clients import CLIENTS

    if dry_run:
        spec_change = plan.changes[-1:]
        show_diff(change._replace(path=display_path(project.root, change.path)) for change in spec_change)
    for change in plan.changes:
        say(f"{'would write' if dry_run else 'wrote'} {display_path(project.root, change.path)}")
    for draft in plan.drafts:
        for note in draft.notes:
            say(f"{draft.name}: {note}")
    for note in (*plan.edit.notes, *plan.advice):
        say(note)
    for path, reason in plan.skipped.items():
        say(f"left out {display_path(project.root, path)}: {reason}", sys.stderr)
    if plan.drafts and not project.spec:
        targets = {twin.client for draft in plan.drafts for twin in draft.twins}
        for name, client in CLIENTS.items():
            if name not in targets and client.is_used_in(project.workspace):
                say(f"{client.title} is used here too: add `{name}` to `targets` to give it these roles.")


def _merge(project: "Project", named: list[Path], client: str, dry_run: bool) -> bool:
    """Give all clients one client's text, in the spec's roles that `named` selects. Return whether any changed."""
    from rolegen.importer.spec_edit import plan_merge
    from rolegen.lint.engine import Selection

    spec, selection = project.spec, Selection(project, named)
    assert spec
    edit = plan_merge(spec, [role for role in spec.roles if selection.has_role(role)], client)
    changes = edit.changes
    if dry_run:
        show_diff(change._replace(path=display_path(spec.root, change.path)) for change in changes)
    else:
        apply(spec.root, changes)
    for note in edit.notes:
        say(note)
    if changes and not dry_run:
        say("Next: `rolegen render --diff` shows what each client loses, and `rolegen render` applies it.")
    return bool(changes)


def _import_edits(prefer: str | None, dry_run: bool) -> set[Path]:
    """Copy the hand edits of generated files into the spec, and return the paths of those files."""
    from rolegen.importer.update import plan_update

    spec = valid_spec()
    with working_in(spec.root):
        update = plan_update(spec, prefer)
        if update.conflicting:
            for copy in update.conflicting:
                for line in copy.diff.split("\n"):
                    say(line)
            raise update.conflict_error()
        changes = update.changes
        if not dry_run:
            apply(spec.root, changes)
    if dry_run:
        without_record = changes[1:]
        show_diff(change._replace(path=display_path(spec.root, change.path)) for change in without_record)
    for note in update.edit.notes:
        say(note)
    edited = plural(len(update.edited), "edited file")
    if update.edited and dry_run:
        say(f"Would import {edited} into the spec.")
    elif update.edited:
        say(f"Imported {edited} into the spec. Next: `rolegen render`.")
    return {spec.root / copy.file.source.path for copy in update.edited}
