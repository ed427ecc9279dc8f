"""`rolegen import`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from rolegen.cli.common import Directory, client_names, here, say, show_diff, shown, valid_spec, workspace
from rolegen.core.files import apply, relative, working_in
from rolegen.core.findings import plural, refusal


def import_roles(
    paths: Annotated[list[Path] | None, typer.Argument(help="Role files or folders. Default: the project's.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the spec, and write nothing.")] = False,
    prefer: Annotated[
        str | None, typer.Option(metavar="CLIENT", help="Whose text to take where twins disagree.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Also take hand edits of generated files into the spec.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Turn hand-written role files into a spec. The files stay until the next render takes them over."""
    from rolegen.clients import CLIENTS
    from rolegen.importer.accepted import baseline_kept
    from rolegen.importer.plan import plan_import
    from rolegen.project.discover import absolute, discover
    from rolegen.project.root import nearest_project

    client_names([prefer] if prefer else [])
    if update and paths:
        raise refusal("--update reads the whole project", "leave out the paths; -C DIR picks the project")
    updated = _update(prefer, dry_run) if update else set()
    named = [absolute(path, workspace()) for path in paths or [nearest_project(workspace()) or here()]]
    count = present = 0
    renders = []
    for project in discover(named, workspace()):
        files = [
            file
            for file in project.handwritten_files
            if any((project.root / file.source.path).is_relative_to(p) for p in named)
        ]
        files = [file for file in files if project.root / file.source.path not in updated]
        present += len(updated) + len(project.files) - len(project.handwritten_files)
        with working_in(project.root):
            plan = plan_import(project, files, prefer)
            if not dry_run:
                with baseline_kept(project.workspace, {draft.name for draft in plan.drafts}):
                    apply(project.root, plan.changes)
        if dry_run:
            show_diff(change._replace(path=shown(project.root, change.path)) for change in plan.changes[:1])
        for change in plan.changes:
            say(f"{'would write' if dry_run else 'wrote'} {shown(project.root, change.path)}")
        for draft in plan.drafts:
            for note in draft.notes:
                say(f"{draft.name}: {note}")
        for path, why in plan.skipped.items():
            say(f"left out {shown(project.root, path)}: {why}", sys.stderr)
        taken = {twin.client for draft in plan.drafts for twin in draft.twins}
        for name, client in CLIENTS.items() if plan.drafts and not project.spec else ():
            if name not in taken and client.is_used_in(project.workspace):
                say(f"{client.title} is used here too: add `{name}` to `targets` to give it these roles.")
        count += len(plan.drafts)
        if plan.drafts:
            folder = relative(project.root, here())
            renders.append("`rolegen render`" if folder.strip("./") == "" else f"`rolegen render {folder}`")
    if not count and not present and not update:
        raise refusal("found no role to import", "name the folder that holds your role files")
    if updated and not count:
        return
    then = "" if dry_run or not count else f" Next: {', '.join(renders)}, then `rolegen lint`."
    say(f"{'Would import' if dry_run else 'Imported'} {plural(count, 'role')}.{then}")


def _update(prefer: str | None, dry_run: bool) -> set[Path]:
    """Returns the edited files."""
    from rolegen.importer.update import plan_update

    spec = valid_spec()
    with working_in(spec.root):
        update = plan_update(spec, prefer)
        if update.disputed:
            for line in (line for copy in update.disputed for line in copy.diff.split("\n")):
                say(line)
            raise update.refusal()
        changes = update.changes(spec)
        if not dry_run:
            apply(spec.root, changes)
    if dry_run:
        show_diff(change._replace(path=shown(spec.root, change.path)) for change in changes[:-1])
    for note in update.notes:
        say(note)
    edited = plural(len(update.edited), "edited file")
    if update.edited:
        say(
            f"Would take {edited} into the spec."
            if dry_run
            else f"Took {edited} into the spec. Next: `rolegen render`."
        )
    return {spec.root / copy.file.source.path for copy in update.edited}
