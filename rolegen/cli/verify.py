"""`rolegen verify`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from rolegen.cli.common import EXIT_FINDINGS, Directory, TextOrJson, display_path, print_json, project_folder, say
from rolegen.core.files import relative, working_in
from rolegen.core.findings import clip
from rolegen.core.terminal import visible


def verify(
    files: Annotated[list[Path], typer.Argument(help="The documents to check, such as a task, plan or report.")],
    floor_only: Annotated[bool, typer.Option("--floor-only", help="Run only layer 1, which needs no model.")] = False,
    peer_provider: Annotated[
        str | None, typer.Option(metavar="P", help="The reviewer for layer 2: CLIENT, CLIENT:MODEL, or a command.")
    ] = None,
    allow_project_command: Annotated[
        bool, typer.Option("--allow-project-command", help="Run the reviewer that the spec names without asking.")
    ] = False,
    timeout: Annotated[float, typer.Option(min=0, help="The time limit for each model's answer, in seconds.")] = 600,
    format: TextOrJson = "text",
    directory: Directory = None,
) -> None:
    """Review a finished plan, task or report with automatic checks and with models.

    Layer 1 runs checks that need no model. In layer 2, another model looks for faults. In layer 3, three roles review
    correctness, evidence and safety. Layers 2 and 3 spend tokens. It exits 0 only if the result is PASS.
    """
    from rolegen.agents.verify import run
    from rolegen.project.load import whole_project

    def confirm(question: str) -> bool:
        return sys.stdin.isatty() and typer.confirm(visible(question), err=True)

    project = whole_project(project_folder())
    root, peer = project.root, (peer_provider or "").strip()
    options = run.Options(floor_only, peer, allow_project_command, timeout, confirm, partial(say, stream=sys.stderr))
    with working_in(root):
        paths = dict.fromkeys(relative(file.resolve(), root) for file in files)
        report = run.verify(project, [project.workspace.read(path) for path in paths], options)
    if format == "json":
        print_json(**report)
    else:
        _print_report(root, report)
    raise typer.Exit(0 if report["verdict"] == "PASS" else EXIT_FINDINGS)


def _print_report(root: Path, report: dict[str, Any]) -> None:
    for finding in report["findings"]:
        tags = ", ".join([finding["category"], *finding["criteria"], f"layer {finding['layer']}: {finding['source']}"])
        place = f"{display_path(root, finding['file'])}:{finding['line']}"
        say(f"{place}: {finding['severity']}: {finding['message']} ({tags})")
        say(f"  evidence: {clip(finding['evidence'], 140)}")
    for layer in report["layers"]:
        detail = f" ({layer['detail']})" if layer["detail"] else ""
        dropped = f"; {layer['dropped']} dropped for lack of evidence" if layer["dropped"] else ""
        say(f"Layer {layer['layer']}, {layer['name']}: {layer['status']}{detail}{dropped}")
    say(f"verdict: {report['verdict']} (recorded in {display_path(root, report['record'])})")
