"""`rolegen list` and `rolegen schema`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, emit, paint, say
from rolegen.core.files import relative
from rolegen.core.findings import clip, refusal
from rolegen.core.terminal import table


def list_roles(
    path: Annotated[Path | None, typer.Option(metavar="FILE", help="Only the roles that may write FILE.")] = None,
    format: Annotated[Literal["text", "json", "mermaid"], typer.Option(help="The output's form.")] = "text",
    directory: Directory = None,
) -> None:
    """Show who is called when, who writes where, and how each zone is held on each client."""
    from rolegen.audit import overview
    from rolegen.clients import CLIENTS
    from rolegen.project.discover import project_root, whole_project
    from rolegen.render.guard import zones_of

    project = whole_project(project_root(Path.cwd().resolve()))
    rows = overview.rows(project)
    if not rows:
        raise refusal("found no role to list", "run it in a project with roles, or start one with `rolegen init`")
    about: dict[str, object] = {}
    if path:
        file, zones = relative(path.resolve(), project.root), zones_of(project.spec) if project.spec else None
        if file.startswith("../"):
            raise refusal(f"{path} is outside the project", "name a file inside it")
        rows = [row for row in rows if overview.may_write(row, file, zones)]
        about = {"path": file, "main_agent": not (zones and zones.objection(None, file))}
    if format == "json":
        emit(**about, roles=[row._asdict() for row in rows])
    elif format == "mermaid":
        print(overview.as_mermaid(rows))
    elif path:
        writers = [*dict.fromkeys(row.name for row in rows), *(["the main agent"] if about["main_agent"] else [])]
        say(f"{about['path']} may be written by: {', '.join(writers) or 'nobody'}")
    else:
        head = ["ROLE", "KIND", "WRITES", *(name.upper() for name in CLIENTS), "CALLED"]
        cells = [
            [
                row.name,
                row.kind,
                ", ".join(row.write),
                *(row.held.get(name, "-") for name in CLIENTS),
                clip(row.description, 100),
            ]
            for row in rows
        ]
        print(table([head, *cells], paint()))


def schema(
    role: Annotated[bool, typer.Option("--role", help="The schema of a file that holds one role.")] = False,
    directory: Directory = None,
) -> None:
    """Print the JSON Schema of a spec."""
    from rolegen.render.schema import schema_text

    print(schema_text(role), end="")
