"""`rolegen add` and `rolegen update`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolegen.cli.common import Directory, here, project_folder, say, show_diff, shown
from rolegen.core.files import apply, relative, working_in
from rolegen.core.findings import refusal, suggest
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace

if TYPE_CHECKING:
    from rolegen.sharing.plan import Origin

Ref = Annotated[str | None, typer.Option("--ref", metavar="REF", help="The branch, tag or commit to follow.")]
Allow = Annotated[bool, typer.Option("--allow-commands", help="Accept the hooks and MCP commands in the roles.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")]


def _spec_file(project: Workspace) -> Source:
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
    """Use the roles of another repository, pinned to a commit."""
    from rolegen.sharing.plan import new_origin

    project = project_folder()
    if url.startswith(".") or (url and ":" not in url and not Path(url).is_absolute()):
        url = relative(here() / url, project.root)
    with working_in(project.root):
        source = _spec_file(project)
        origin = new_origin(source, url, ref, [name for value in role or () for name in value.split(",")])
        _carry_out(project, source, [origin], allow_commands, dry_run)


def update(
    names: Annotated[list[str] | None, typer.Argument(help="Names under `shared`. Default: all.")] = None,
    ref: Ref = None,
    allow_commands: Allow = False,
    dry_run: DryRun = False,
    directory: Directory = None,
) -> None:
    """Move the pins of shared roles, and show what has changed."""
    from rolegen.sharing.plan import origins

    project = project_folder()
    with working_in(project.root):
        source = _spec_file(project)
        known = origins(source)
        if not known:
            raise refusal("there are no shared roles here", "bring some in with `rolegen add GIT_URL`")
        for name in names or ():
            if name not in known:
                raise refusal(f"`{name}` is not a name under `shared`", suggest(name, known))
        chosen = [known[name] for name in dict.fromkeys(names or known)]
        if ref and len(chosen) > 1:
            raise refusal("--ref is for one repository", f"name one of: {', '.join(known)}")
        moved = [origin._replace(ref=ref or origin.ref, commit="") for origin in chosen]
        _carry_out(project, source, moved, allow_commands, dry_run)


def _carry_out(project: Workspace, source: Source, wanted: "list[Origin]", allow_commands: bool, dry_run: bool) -> None:
    from rolegen.sharing.plan import plan_sharing

    root = project.root
    changes, news = plan_sharing(project, source, wanted, allow_commands)
    if not dry_run:
        apply(root, changes)
    worth_reading = [change for change in changes if dry_run or (change.old and change.path != source.path)]
    show_diff(change._replace(path=shown(root, change.path)) for change in worth_reading)
    for line in news:
        say(line)
    if not changes:
        say("Already up to date.")
    elif not dry_run:
        say(f"Next: read {', '.join(shown(root, change.path) for change in changes)}, then run `rolegen render`.")
