"""`rolegen list` and `rolegen schema`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, emit, paint, say, workspace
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
    from rolegen.project.load import whole_project
    from rolegen.project.root import project_root
    from rolegen.spec.targets import DEFAULT_TARGETS

    project = whole_project(project_root(workspace()))
    about: dict[str, object] = {}
    if path:
        file = relative(path.resolve(), project.root)
        if file.startswith("../"):
            raise refusal(f"{path} is outside the project", "name a file inside it")
        rows, is_open_to_main = overview.writers_of(project, file)
        about = {"path": file, "main_agent": is_open_to_main}
    else:
        rows = overview.rows(project)
    if format == "json":
        emit(**about, roles=[row._asdict() for row in rows])
    elif format == "mermaid":
        print(overview.as_mermaid(rows))
    elif path:
        writers = [*dict.fromkeys(row.name for row in rows), *(["the main agent"] if about["main_agent"] else [])]
        say(f"{about['path']} may be written by: {', '.join(writers) or 'nobody'}")
    else:
        shown_clients = [name for name in CLIENTS if name in DEFAULT_TARGETS or any(name in row.held for row in rows)]
        head = ["ROLE", "KIND", "WRITES", *(name.upper() for name in shown_clients), "CALLED"]
        cells = [
            [
                row.name,
                row.kind,
                ", ".join(row.write),
                *(row.held.get(name, "-") for name in shown_clients),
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


def clients(directory: Directory = None) -> None:
    """Show, in Markdown, what the guard prevents on each client and what it only notices."""
    from rolegen.render.abilities import as_markdown

    print(as_markdown())
