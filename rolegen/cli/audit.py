"""`rolegen audit`."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rolegen.cli.common import FINDINGS, Directory, Targets, client_names, emit, paint, say
from rolegen.core.findings import plural, refusal

if TYPE_CHECKING:
    from rolegen.audit.model import Check, Verifier
    from rolegen.project.model import Project

_LIVE = "Also call the verifier on the real clients, with a scripted model in a scratch copy. "
_LIVE += "No account or tokens. It runs the project's hooks."
_DUCKS = (
    "Also give the verifier one broken and one clean piece of work, on your own client and model. It spends tokens."
)


def audit(
    live: Annotated[bool, typer.Option("--live", help=_LIVE)] = False,
    ducks: Annotated[bool, typer.Option("--ducks", help=_DUCKS)] = False,
    duck_dir: Annotated[Path | None, typer.Option(help="Your own ducks: a folder with broken/ and clean/.")] = None,
    target: Targets = None,
    timeout: Annotated[float | None, typer.Option(min=0, help="Seconds for one run. Default: 90; ducks: 600.")] = None,
    format: Annotated[Literal["text", "json", "markdown"], typer.Option(help="The output's form.")] = "text",
    directory: Directory = None,
) -> None:
    """Check that the verifier is still callable, and that the gate is real."""
    from rolegen.audit import model, record, report, static
    from rolegen.project.discover import project_root, whole_project

    targets = client_names(target)
    project = whole_project(project_root(Path.cwd().resolve()), local=True)
    verifiers = {name: model.verifiers_on(project, name) for name in targets or model.clients_in(project)}
    if not verifiers:
        raise refusal("found no role to audit", "run it in a project with roles, or start one with `rolegen init`")
    on_disk = static.StaticChecks(project)
    checks = [check for name, own in verifiers.items() for check in on_disk.checks(name, own)]
    checks += record.record_checks(project, [verifier for own in verifiers.values() for verifier in own])
    if live:
        checks += _live(project, verifiers, timeout or 90)
    if ducks or duck_dir:
        checks += _ducks(project, verifiers, bool(targets), duck_dir, timeout or 600)
    if format == "json":
        emit(checks=[check._asdict() for check in checks])
    else:
        print(report.as_markdown(checks) if format == "markdown" else report.as_text(checks, paint()))
    raise typer.Exit(FINDINGS if any(check.status == "fail" for check in checks) else 0)


def _tell(text: str) -> None:
    say(text, sys.stderr)


def _live(project: "Project", verifiers: "dict[str, list[Verifier]]", timeout: float) -> "list[Check]":
    from rolegen.audit.live import live_checks
    from rolegen.live.process import side_by_side

    runs = side_by_side(lambda name: live_checks(project, name, verifiers[name], timeout, _tell), verifiers)
    return [check for run in runs for check in run]


def _ducks(
    project: "Project", verifiers: "dict[str, list[Verifier]]", is_chosen: bool, folder: Path | None, timeout: float
) -> "list[Check]":
    """To spare tokens: one client unless --target names more, and only the verifiers that the gate requires."""
    from rolegen.audit.ducks import duck_checks, duck_folder
    from rolegen.live.stage import DRIVERS

    folder = duck_folder(project, folder)
    usable = [name for name in verifiers if name in DRIVERS and verifiers[name] and shutil.which(name)]
    required = project.spec.gate.require if project.spec else None
    names = list(verifiers) if is_chosen else (usable or list(verifiers))[:1]
    chosen = [
        verifier for name in names for verifier in verifiers[name] if verifier.name in (required or [verifier.name])
    ]
    _tell(f"Ducks: {plural(2 * len(chosen), 'run')} on your own {', '.join(names)}. This spends tokens.")
    return [check for verifier in chosen for check in duck_checks(project, verifier, folder, timeout)]
