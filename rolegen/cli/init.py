"""`rolegen init`."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from rolegen.cli.common import Directory, say, workspace
from rolegen.core.files import Change, apply
from rolegen.core.findings import plural, refusal
from rolegen.core.workspace import Workspace

if TYPE_CHECKING:
    from rolegen.project.model import Project


class Workflow(StrEnum):
    GATE = "gate"
    AUDIT = "audit"
    FACTCHECK = "factcheck"


def init(
    preset: Annotated[
        Literal["pull-request", "starter", "gate", "playbook", "verify"],
        typer.Option(help="The set of roles to start from."),
    ] = "pull-request",
    lang: Annotated[Literal["en", "ru"], typer.Option(help="The language of the prompts.")] = "en",
    verifier: Annotated[
        str | None, typer.Option(metavar="ROLE", help="With pull-request: make this existing role the verifier.")
    ] = None,
    ci: Annotated[Literal["github"] | None, typer.Option(help="Also write a workflow that checks the gate.")] = None,
    workflow: Annotated[
        list[Workflow] | None,
        typer.Option(help="With --ci: a workflow to write instead of the gate's. Can be repeated."),
    ] = None,
    directory: Directory = None,
) -> None:
    """Create rolegen.yaml with ready-made roles, including one that reviews the work.

    The reviewing role is called the verifier. The paths that a role may write (its zone) are chosen from this
    project's folders. No existing file is overwritten. Run `rolegen render` next.

    The default preset also works in a project that has roles or a spec. It imports the hand-written roles, and adds
    the gate to the spec.

    \b
    Presets:
      pull-request  One verifier that reviews changed files. The default.
      starter       A coordinator, an executor and a verifier, with task files.
      gate          Like starter, with a second verifier.
      playbook      Six roles and seven stages, for large tasks.
      verify        The three roles that `rolegen verify` uses.
    """
    from rolegen.project.load import whole_project
    from rolegen.spec.find import spec_in

    folder = workspace()
    if verifier and preset != "pull-request":
        raise refusal("--verifier needs the pull-request preset", "leave out --preset")
    if workflow and not ci:
        raise refusal("--workflow needs --ci", "add --ci github")
    workflows = dict.fromkeys(workflow or [Workflow.GATE]) if ci else {}
    if list(workflows) == [Workflow.FACTCHECK]:  # It works on hand-written roles, and needs no spec or gate.
        _write_workflow(folder, Workflow.FACTCHECK)
        return
    project = whole_project(folder) if preset == "pull-request" else None
    # With --verifier, a file that does not load counts too, so that the user is told why it cannot be imported.
    role_files = [file for file in project.handwritten_files if file.loads or verifier] if project else []
    if project and (spec_in(folder) or role_files):
        _add_gate(project, verifier, lang)
    elif verifier:
        raise refusal("this project has no roles yet", "leave out --verifier, and init adds a verifier")
    else:
        _write_preset(folder, preset, lang)
    for name in workflows:
        _write_workflow(folder, name)


def _write(folder: Workspace, changes: list[Change]) -> None:
    apply(folder.root, changes)
    for change in changes:
        say(f"wrote {change.path}")


def _write_preset(folder: Workspace, preset: str, lang: str) -> None:
    from rolegen.clients import CLIENTS
    from rolegen.render.starter import starter_files, targets_for

    _write(folder, starter_files(folder, preset, lang))
    say("Next: check the `write` paths of each role in rolegen.yaml, then run `rolegen render`.")
    for name in targets_for(folder):
        if step := CLIENTS[name].guard.hooks.trust_step:
            say(step)


def _add_gate(project: "Project", verifier: str | None, lang: str) -> None:
    """Import the project's hand-written roles, and add the gate to its spec."""
    from rolegen.importer.add_gate import add_gate
    from rolegen.importer.plan import plan_import, updating_baseline
    from rolegen.render.guard import refuse_home

    folder = project.workspace
    refuse_home(folder)
    imports = plan_import(project, [file for file in project.handwritten_files if not project.is_loose(file)], None)
    for path, reason in imports.skipped.items():
        say(f"left out {path}: {reason}", sys.stderr)
    if not imports.drafts and not project.spec:
        raise refusal("none of the roles could be imported", "correct them, or move them away")
    add_gate(imports.edit, verifier, lang)
    changes = imports.changes
    with updating_baseline(folder, {draft.name for draft in imports.drafts}):
        _write(folder, changes)
    if imports.drafts:
        say(f"Imported {plural(len(imports.drafts), 'role')}. `rolegen lint` shows what to improve in them.")
    for note in imports.edit.notes:
        say(note)
    say("Next: `rolegen render`." if changes else "The spec already has a gate.")


def _write_workflow(folder: Workspace, name: Workflow) -> None:
    from rolegen.render import workflow
    from rolegen.render.templates import fill

    path = workflow.workflow_path(folder, name)
    if folder.has_entry(path):
        say(f"{path} already exists, and was not changed.")
        return
    action = workflow.action_reference()
    _write(folder, [Change(path, None, fill(f"workflows/{name}.yml.j2", action=action).encode())])
    if action == workflow.PLACEHOLDER:
        say(f"In it, replace {workflow.PLACEHOLDER} with the repository and the commit that you take rolegen from.")
