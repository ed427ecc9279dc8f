"""What every command shares: `-C`, printing, progress, the layout of `--help` and the exit codes."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO

import typer
from typer.core import TyperGroup

from rolegen.core import terminal
from rolegen.core.files import Change, rebased, relative
from rolegen.core.findings import Finding, refusal, suggest
from rolegen.core.terminal import visible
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


# Show on a terminal what a slow command is doing.

_DELAY_SECONDS = 2.0
_INTERVAL_SECONDS = 0.25
_CLEAR_LINE = "\r\x1b[K"
_MAX_WIDTH = 78


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that names the current step. After two seconds it is shown, until the block ends."""
    steps, started, is_done = [""], time.monotonic(), threading.Event()

    def show() -> None:
        if is_done.wait(_DELAY_SECONDS):
            return
        while not is_done.is_set():
            line = visible(f"{title} ({time.monotonic() - started:.0f} s): {steps[-1]}")
            print(_CLEAR_LINE + line[:_MAX_WIDTH], end="", file=sys.stderr, flush=True)
            is_done.wait(_INTERVAL_SECONDS)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield steps.append
    finally:
        is_done.set()
        if thread.is_alive():
            thread.join()


# List the commands in `--help` under headings.

# A command's summary is the first sentence of its docstring, cut at this many characters.
_MAX_SUMMARY = 110


class SectionedGroup(TyperGroup):
    """A group that lists each command under its `rich_help_panel`, without importing rich."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        width = max(map(len, self.commands))
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections.setdefault(heading, []).append((name.ljust(width), command.get_short_help_str(_MAX_SUMMARY)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
