"""`rolegen init`."""

from typing import Annotated, Literal

import typer

from rolegen.cli.common import Directory, say, workspace
from rolegen.core.files import apply


def init(
    preset: Annotated[
        Literal["pull-request", "starter", "gate", "playbook", "verify"],
        typer.Option(help="The set of roles to start from."),
    ] = "starter",
    lang: Annotated[Literal["en", "ru"], typer.Option(help="The language of the prompts.")] = "en",
    directory: Directory = None,
) -> None:
    """Create rolegen.yaml with ready-made roles, including one that reviews the work.

    The reviewing role is called the verifier. The paths that a role may write (its zone) are chosen from this
    project's folders. No existing file is overwritten. Run `rolegen render` next.

    \b
    Presets:
      pull-request  One verifier that reviews changed files. The simplest.
      starter       A coordinator, an executor and a verifier, with task files.
      gate          Like starter, with a second verifier.
      playbook      Six roles and seven stages, for large tasks.
      verify        The three roles that `rolegen verify` uses.
    """
    from rolegen.clients import CLIENTS
    from rolegen.render.starter import starter_files, targets_for

    project = workspace()
    changes = starter_files(project, preset, lang)
    apply(project.root, changes)
    for change in changes:
        say(f"wrote {change.path}")
    say("Next: check the `write` paths of each role in rolegen.yaml, then run `rolegen render`.")
    if preset == "starter":
        say("This preset uses task files. `--preset pull-request` is simpler: one verifier reviews the changed files.")
    for name in targets_for(project):
        if step := CLIENTS[name].guard.hooks.trust_step:
            say(step)
