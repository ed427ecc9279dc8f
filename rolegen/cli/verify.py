"""`rolegen verify`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from rolegen.cli.common import FINDINGS, Directory, TextOrJson, emit, project_folder, say, shown, valid_spec
from rolegen.core.files import relative, working_in
from rolegen.core.findings import clip
from rolegen.core.terminal import visible


def verify(
    files: Annotated[list[Path], typer.Argument(help="The finished artifacts: a task, a plan, a report.")],
    floor_only: Annotated[bool, typer.Option("--floor-only", help="Run only the layer that needs no model.")] = False,
    peer_provider: Annotated[
        str | None, typer.Option(metavar="P", help="A client, with an optional :MODEL; or a command.")
    ] = None,
    allow_project_command: Annotated[
        bool, typer.Option("--allow-project-command", help="Consent to the command that the project names.")
    ] = False,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds for one model's answer.")] = 600,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """Check finished artifacts in three layers. Layers 2 and 3 spend tokens. Only PASS exits 0."""
    from rolegen.spec.load import spec_in
    from rolegen.verify import run

    def consent(command: str) -> bool:
        question = f"The project wants to run `{visible(command)}`. Allow it?"
        return allow_project_command or (sys.stdin.isatty() and typer.confirm(question, err=True))

    project = project_folder()
    root = project.root
    with working_in(root):
        artifacts = [project.read(path) for path in dict.fromkeys(relative(f.resolve(), root) for f in files)]
    options = run.Options(floor_only, peer_provider, timeout, consent, lambda text: say(text, sys.stderr))
    report = run.verify(project, valid_spec() if spec_in(project) else None, artifacts, options)
    if format == "json":
        emit(**report)
    else:
        _show(root, report)
    raise typer.Exit(0 if report["verdict"] == "PASS" else FINDINGS)


def _show(root: Path, report: dict[str, Any]) -> None:
    for fault in report["findings"]:
        tags = ", ".join([fault["category"], *fault["criteria"], f"layer {fault['layer']}: {fault['source']}"])
        say(f"{shown(root, fault['file'])}:{fault['line']}: {fault['severity']}: {fault['message']} ({tags})")
        say(f"  evidence: {clip(fault['evidence'], 140)}")
    for layer in report["layers"]:
        detail = f" ({layer['detail']})" if layer["detail"] else ""
        dropped = f"; {layer['dropped']} dropped for lack of evidence" if layer["dropped"] else ""
        say(f"Layer {layer['layer']}, {layer['name']}: {layer['status']}{detail}{dropped}")
    say(f"verdict: {report['verdict']} (recorded in {shown(root, report['record'])})")
