"""`rolegen add` and `rolegen update`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rolegen.cli.common import (
    EXIT_FINDINGS,
    EXIT_REFUSED,
    Directory,
    display_path,
    print_json,
    project_folder,
    say,
    show_diff,
    working_folder,
)
from rolegen.core.files import apply, relative, working_in
from rolegen.core.findings import refusal, suggest
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace

if TYPE_CHECKING:
    from rolegen.spec.model import Origin

Ref = Annotated[str | None, typer.Option("--ref", metavar="REF", help="The branch, tag or commit to follow.")]
Allow = Annotated[bool, typer.Option("--allow-commands", help="Allow roles that run commands, such as hooks.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")]
_POLICY_HELP = "Also use its `enforce`, `delegation`, `gate` and `lint` settings. Your own values win."
_CHECK_HELP = "Write nothing, and exit 1 if a pinned commit is not the latest."


def _spec_file(project: Workspace) -> Source:
    """Return the project's spec file, or an empty one if it has none."""
    from rolegen.spec.find import spec_in
    from rolegen.spec.model import SPEC_NAMES

    name = spec_in(project)
    return project.read(name, MAX_BYTES) if name else Source(SPEC_NAMES[0], "")


def add(
    url: Annotated[str, typer.Argument(metavar="GIT_URL", help="A repository with a rolegen.yaml at its root.")],
    ref: Ref = None,
    role: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this role. May be repeated.")] = None,
    policy: Annotated[bool, typer.Option("--policy", help=_POLICY_HELP)] = False,
    allow_commands: Allow = False,
    dry_run: DryRun = False,
    directory: Directory = None,
) -> None:
    """Add roles from another git repository, pinned to a commit.

    The roles are copied into .rolegen/shared/, and the repository is listed under `shared` in rolegen.yaml.
    """
    from rolegen.importer.shared import new_origin

    project = project_folder()
    is_relative_path = url.startswith(".") or (url and ":" not in url and not Path(url).is_absolute())
    if is_relative_path:
        url = relative(working_folder() / url, project.root)
    with working_in(project.root):
        source = _spec_file(project)
        role_names = [name for value in role or () for name in value.split(",")]
        origin = new_origin(source, url, ref, role_names, policy)
        _fetch_and_apply(project, source, [origin], allow_commands, dry_run)


def update(
    names: Annotated[list[str] | None, typer.Argument(help="Names under `shared` in the spec. Default: all.")] = None,
    ref: Ref = None,
    allow_commands: Allow = False,
    dry_run: DryRun = False,
    check: Annotated[bool, typer.Option("--check", help=_CHECK_HELP)] = False,
    format: Annotated[Literal["text", "json"], typer.Option(help="The output format of --check.")] = "text",
    directory: Directory = None,
) -> None:
    """Update the roles that came from `rolegen add` to their latest commit, and show what changed."""
    from rolegen.importer.shared import origins

    if format == "json" and not check:
        raise refusal("--format json works only with --check", "add --check")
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
        chosen = [origin._replace(ref=ref or origin.ref) for origin in chosen]
        if check:
            raise typer.Exit(_check_pins(project.root, chosen, format))
        _fetch_and_apply(project, source, [origin._replace(commit="") for origin in chosen], allow_commands, dry_run)


def _check_pins(root: Path, origins: "list[Origin]", format: str) -> int:
    """Print whether each repository is pinned to its newest commit, and return the exit code."""
    from rolegen.importer.fetch import compare, latest_commit

    pins = [compare(origin, latest_commit(root, origin, use_network=True)) for origin in origins]
    if format == "json":
        print_json(shared=[pin._asdict() for pin in pins])
    else:
        for pin in pins:
            say(f"{pin.name}: {pin.status}: {pin.detail}" + (f"; {pin.help}" if pin.help else ""))
    statuses = {pin.status for pin in pins}
    if "behind" in statuses:
        return EXIT_FINDINGS
    return EXIT_REFUSED if "unknown" in statuses else 0


def _fetch_and_apply(
    project: Workspace, source: Source, wanted: "list[Origin]", allow_commands: bool, dry_run: bool
) -> None:
    """Fetch the roles of the `wanted` repositories, write them unless `dry_run`, and print what changed."""
    from rolegen.importer.shared import plan_sharing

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
