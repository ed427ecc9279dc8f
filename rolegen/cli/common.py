"""What every command shares: `-C`, printing, and the exit codes."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

import typer

from rolegen.core import terminal
from rolegen.core.files import Change, rebased, relative
from rolegen.core.findings import Finding, refusal, suggest
from rolegen.core.workspace import Workspace

if TYPE_CHECKING:
    from rolegen.spec.model import Spec

FINDINGS, REFUSED = 1, 2


def _change_directory(folder: Path | None) -> None:
    try:
        os.chdir(folder or ".")
    except OSError as error:
        raise refusal(f"cannot enter {folder}: {error.strerror}", "give -C an existing folder") from None


Directory = Annotated[
    Path | None,
    typer.Option("-C", metavar="DIR", callback=_change_directory, is_eager=True, help="Run as if started in DIR."),
]
Targets = Annotated[
    list[str] | None, typer.Option("--target", metavar="CLIENT", help="Only this client. May be repeated.")
]
TextOrJson = Annotated[Literal["text", "json"], typer.Option("--format", help="The form of the output.")]


def client_names(values: list[str] | None) -> list[str]:
    from rolegen.spec.targets import TARGETS

    names = [name for value in values or () for name in value.split(",")]
    for name in names:
        if name not in TARGETS:
            raise refusal(f"`{name}` is not a client", suggest(name, TARGETS))
    return names


def emit(**document: object) -> None:
    """Print a command's JSON output."""
    print(json.dumps({"version": 1, **document}))


def paint(stream: TextIO | None = None) -> terminal.Paint:
    on_terminal = (stream or sys.stdout).isatty() and os.environ.get("TERM") != "dumb"
    wanted = not os.environ.get("NO_COLOR") and (on_terminal or bool(os.environ.get("FORCE_COLOR")))
    return terminal.coloured if wanted else terminal.plain


def say(text: str, stream: TextIO | None = None) -> None:
    """Print one line, which may hold text from a file."""
    print(terminal.visible(text), file=stream or sys.stdout, flush=stream is not None)


def here() -> Path:
    """The folder that the command was run in. No other layer looks at it."""
    return Path.cwd().resolve()


def workspace() -> Workspace:
    """Return the workspace of the folder that the command was run in."""
    return Workspace(here())


def complain(findings: Iterable[Finding], root: Path | None = None) -> None:
    """`root` is what the findings' paths are relative to, if not the working folder."""
    sys.stdout.flush()
    for finding in findings:
        moved = rebased(finding, root, here()) if root else finding
        print(terminal.describe(moved, paint(sys.stderr)), file=sys.stderr)


def show_diff(changes: Iterable[Change]) -> None:
    for change in changes:
        for line in change.diff().split("\n"):
            print("\t".join(map(terminal.visible, line.split("\t"))))


def shown(root: Path, path: str) -> str:
    """A path of the project, as it is reached from the working folder."""
    return path if str(root) == os.getcwd() else relative(root / path, here())


def valid_spec(path: Path | None = None) -> "Spec":
    """The given spec, or the one that the working folder belongs to."""
    from rolegen.project import specs

    return specs.valid_spec(workspace(), path)


def project_folder() -> Workspace:
    """The root for a command that works with or without a spec, and keeps to the guard's records."""
    from rolegen.project.root import project_root

    return project_root(workspace(), prefer_spec=True)
