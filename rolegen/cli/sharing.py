"""`rolegen add` and `rolegen update`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolegen.cli.common import Directory, display_path, project_folder, say, show_diff, working_folder
from rolegen.core.files import apply, relative, working_in
from rolegen.core.findings import refusal, suggest
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace

if TYPE_CHECKING:
    from rolegen.sharing.plan import Origin

Ref = Annotated[str | None, typer.Option("--ref", metavar="REF", help="The branch, tag or commit to follow.")]
Allow = Annotated[bool, typer.Option("--allow-commands", help="Allow roles that run commands, such as hooks.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")]


def _spec_file(project: Workspace) -> Source:
    """Return the project's spec file, or an empty one if it has none."""
    from rolegen.spec.load import spec_in
    from rolegen.spec.model import SPEC_NAMES

    name = spec_in(project)
    return project.read(name, MAX_BYTES) if name else Source(SPEC_NAMES[0], "")


def add(
    url: Annotated[str, typer.Argument(metavar="GIT_URL", help="A repository with a rolegen.yaml at its root.")],
    ref: Ref = None,
    role: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this role. May be repeated.")] = None,
    allow_commands: Allow = False,
    dry_run: DryRun = False,
    directory: Directory = None,
) -> None:
    """Add roles from another git repository, pinned to a commit.

    The roles are copied into .rolegen/shared/, and the repository is listed under `shared` in rolegen.yaml.
    """
    from rolegen.sharing.plan import new_origin

    project = project_folder()
    is_relative_path = url.startswith(".") or (url and ":" not in url and not Path(url).is_absolute())
    if is_relative_path:
        url = relative(working_folder() / url, project.root)
    with working_in(project.root):
        source = _spec_file(project)
        role_names = [name for value in role or () for name in value.split(",")]
        origin = new_origin(source, url, ref, role_names)
        _fetch_and_apply(project, source, [origin], allow_commands, dry_run)


def update(
    names: Annotated[list[str] | None, typer.Argument(help="Names under `shared` in the spec. Default: all.")] = None,
    ref: Ref = None,
    allow_commands: Allow = False,
    dry_run: DryRun = False,
    directory: Directory = None,
) -> None:
    """Update the roles that came from `rolegen add` to their latest commit, and show what changed."""
    from rolegen.sharing.plan import origins

    project = project_folder()
    with working_in(project.root):
        source = _spec_file(project)
        known = origins(source)
        if not known:
            raise refusal("there are no shared roles here", "add some with `rolegen add GIT_URL`")
        for name in names or ():
            if name not in known:
                raise refusal(f"`{name}` is not a name under `shared`", suggest(name, known))
        chosen = [known[name] for name in dict.fromkeys(names or known)]
        if ref and len(chosen) > 1:
            raise refusal("--ref applies to only one repository", f"name one of: {', '.join(known)}")
        unpinned = [origin._replace(ref=ref or origin.ref, commit="") for origin in chosen]
        _fetch_and_apply(project, source, unpinned, allow_commands, dry_run)


def _fetch_and_apply(
    project: Workspace, source: Source, wanted: "list[Origin]", allow_commands: bool, dry_run: bool
) -> None:
    """Fetch the roles of the `wanted` repositories, write them unless `dry_run`, and print what changed."""
    from rolegen.sharing.plan import plan_sharing

    root = project.root
    changes, notes = plan_sharing(project, source, wanted, allow_commands)
    if not dry_run:
        apply(root, changes)
    # A real run shows only the copies that changed. A dry run also shows the spec and the new files.
    to_show = [change for change in changes if dry_run or (change.old and change.path != source.path)]
    show_diff(change._replace(path=display_path(root, change.path)) for change in to_show)
    for line in notes:
        say(line)
    if not changes:
        say("Already up to date.")
    elif not dry_run:
        say(
            f"Next: read {', '.join(display_path(root, change.path) for change in changes)}, then run `rolegen render`."
        )
