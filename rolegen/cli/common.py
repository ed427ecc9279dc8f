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

EXIT_FINDINGS = 1  # a check found a problem
EXIT_REFUSED = 2  # the command could not run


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
    list[str] | None,
    typer.Option("--target", metavar="CLIENT", help="Only this client (coding agent). May be repeated."),
]
TextOrJson = Annotated[Literal["text", "json"], typer.Option("--format", help="The output format.")]


def client_names(values: list[str] | None) -> list[str]:
    """Return the client names in an option's values, which may be comma-separated. Refuses an unknown name."""
    from rolegen.spec.targets import TARGETS

    names = [name for value in values or () for name in value.split(",")]
    for name in names:
        if name not in TARGETS:
            raise refusal(f"`{name}` is not a client", suggest(name, TARGETS))
    return names


def print_json(**document: object) -> None:
    """Print a command's JSON output."""
    print(json.dumps({"version": 1, **document}))


def paint(stream: TextIO | None = None) -> terminal.Paint:
    """Return the function that colours text for `stream`. It adds no colour if the stream should have none."""
    on_terminal = (stream or sys.stdout).isatty() and os.environ.get("TERM") != "dumb"
    wanted = not os.environ.get("NO_COLOR") and (on_terminal or bool(os.environ.get("FORCE_COLOR")))
    return terminal.coloured if wanted else terminal.plain


def say(text: str, stream: TextIO | None = None) -> None:
    """Print one line. Control characters are escaped, because the text may come from an untrusted file."""
    print(terminal.visible(text), file=stream or sys.stdout, flush=stream is not None)


def working_folder() -> Path:
    """Return the folder that the command was run in. Only the `cli` package may depend on it."""
    return Path.cwd().resolve()


def workspace() -> Workspace:
    """Return the workspace of the folder that the command was run in."""
    return Workspace(working_folder())


def print_findings(findings: Iterable[Finding], root: Path | None = None) -> None:
    """Print findings to standard error. Pass `root` if their paths are relative to it, not to the working folder."""
    sys.stdout.flush()
    for finding in findings:
        moved = rebased(finding, root, working_folder()) if root else finding
        print(terminal.describe(moved, paint(sys.stderr)), file=sys.stderr)


def show_diff(changes: Iterable[Change]) -> None:
    for change in changes:
        for line in change.diff().split("\n"):
            print("\t".join(map(terminal.visible, line.split("\t"))))


def display_path(root: Path, path: str) -> str:
    """Return a path of the project at `root`, made relative to the working folder."""
    return path if str(root) == os.getcwd() else relative(root / path, working_folder())


def valid_spec(path: Path | None = None) -> "Spec":
    """Return the spec at `path`, or that of the current project. Raises `Refusal` if it is missing or invalid."""
    from rolegen.project import specs

    return specs.valid_spec(workspace(), path)


def project_folder() -> Workspace:
    """Return the project's root, for a command that needs no spec. If there is a spec, this is its folder."""
    from rolegen.project.root import project_root

    return project_root(workspace(), prefer_spec=True)
