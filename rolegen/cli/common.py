"""What every command shares: `-C`, printing, and the exit codes."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TextIO

import typer

from rolegen.core import terminal
from rolegen.core.files import Change, refuse, relative, working_in
from rolegen.core.findings import Finding, refusal, suggest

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


def complain(findings: Iterable[Finding]) -> None:
    sys.stdout.flush()
    for finding in findings:
        print(terminal.describe(finding, paint(sys.stderr)), file=sys.stderr)


def show_diff(changes: Iterable[Change]) -> None:
    for change in changes:
        for line in change.diff().split("\n"):
            print("\t".join(map(terminal.visible, line.split("\t"))))


def shown(root: Path, path: str) -> str:
    """A path of the project, as it is reached from the working folder."""
    return path if str(root) == os.getcwd() else relative(root / path, Path.cwd().resolve())


def valid_spec(path: Path | None = None) -> "Spec":
    """The given spec, or the one that the working folder belongs to."""
    from rolegen.clients import load_spec
    from rolegen.spec.load import find_spec, spec_in

    found = find_spec(Path.cwd().resolve()) if path is None else spec_in(path) if path.is_dir() else path
    if found is None:
        hint = "run `rolegen init` to start one, or `rolegen import` to make one from your role files"
        raise refusal(f"found no rolegen.yaml {f'in {path}' if path else 'here or above'}", hint)
    with working_in(found.parent.resolve()):
        spec = load_spec(found, Path.cwd().resolve())
    if spec.problems:
        raise refuse(spec.root, (problem._replace(rule="") for problem in spec.problems))
    return spec


def project_folder() -> Path:
    """The root for a command that needs no spec: the spec's folder, else the repository's, else here."""
    from rolegen.core.tree import repository_root
    from rolegen.spec.load import find_spec

    cwd = Path.cwd().resolve()
    spec = find_spec(cwd)
    return spec.parent if spec else repository_root(cwd) or cwd
