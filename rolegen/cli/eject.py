"""`rolegen eject`."""

from typing import Annotated

import typer

from rolegen.cli.common import Directory, complain, say, show_diff, shown, valid_spec
from rolegen.core.files import apply, working_in
from rolegen.core.findings import plural


def eject(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")] = False,
    directory: Directory = None,
) -> None:
    """Stop using rolegen: keep plain, working role files, and remove its markers, hooks and guard."""
    from rolegen.project.layout import absent_files
    from rolegen.render.eject import lost_zones, plan_eject

    spec = valid_spec()
    with working_in(spec.root):
        plan, lost = plan_eject(spec), lost_zones(spec)
        if not dry_run:
            apply(spec.root, plan.changes)
    complain(plan.kept, spec.root)
    changes = [change._replace(path=shown(spec.root, change.path)) for change in plan.changes]
    if dry_run:
        show_diff(change for change in changes if change.new is not None)
    for change in changes:
        say(f"would {change.verb} {change.path}" if dry_run else f"{change.verb}d {change.path}")
    for role, clients in lost.items():
        say(f"The zone of `{role}` {'would' if dry_run else 'will'} no longer be enforced on {', '.join(clients)}.")
    if lost and spec.verdict_files:
        say("With no guard, any agent can write a verdict.")
    for path in absent_files(spec):
        say(f"{shown(spec.root, path)} was never rendered: that role is only in the spec.")
    say(f"{plural(len(changes), 'file')} {'would change' if dry_run else 'changed'}.")
    say(f"{shown(spec.root, spec.source.path)}, its prompts and your receipts stay. Delete them when you are sure,")
    say("and take `rolegen` out of your CI, your git hooks and any prompt that runs it.")
