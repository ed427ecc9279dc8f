"""`rolegen render`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolegen.cli.common import (
    FINDINGS,
    Directory,
    Targets,
    client_names,
    complain,
    here,
    say,
    show_diff,
    shown,
    valid_spec,
    workspace,
)
from rolegen.core.files import apply, rebased, working_in
from rolegen.core.findings import Refusal, plural, refusal

if TYPE_CHECKING:
    from rolegen.render.plan import Plan
    from rolegen.spec.model import Spec

_DONE = {"create": "wrote", "update": "updated", "remove": "removed"}
_MAX_NAMED = 8


def render(
    spec: Annotated[Path | None, typer.Argument(help="A spec, or a file that holds one role.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if the files are stale.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Like --check, and show what would change.")] = False,
    target: Targets = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite hand-written and hand-edited files.")] = False,
    user: Annotated[
        bool, typer.Option("--user", help="Render your personal spec to each client's user folder.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Write each client's role files from the spec."""
    from rolegen.render.project import specs_to_render

    targets, is_check = client_names(target), check or diff
    if user:
        if spec:
            raise refusal("--user renders your personal spec, and no other", "leave out the file, or --user")
        _personal(targets, is_check, diff, force)
        return
    specs = [valid_spec(spec)] if spec else specs_to_render(workspace(), is_check, targets)
    if is_check:
        are_fresh = [_is_fresh(own, targets, diff) for own in specs]
        raise typer.Exit(0 if all(are_fresh) else FINDINGS)
    for own in specs:
        _write(own, targets, force)


def _personal(targets: list[str], is_check: bool, diff: bool, force: bool) -> None:
    from rolegen.render.personal import personal_spec, plan_personal

    spec = personal_spec()
    plans = plan_personal(spec, targets)
    blocked = [rebased(found, plan.root, here()) for plan in plans for found in plan.blocked]
    if blocked and not force and not is_check:
        raise Refusal(blocked, here())
    for plan in plans:
        complain(plan.kept, plan.root)
        if not is_check:
            with working_in(plan.root):
                apply(plan.root, plan.changes)
        changes = [change._replace(path=str(plan.root / change.path)) for change in plan.changes]
        show_diff(changes if diff else ())
        for change in changes:
            say(f"would {change.verb} {change.path}" if is_check else f"{_DONE[change.verb]} {change.path}")
    count = sum(len(plan.changes) for plan in plans)
    unchanged = sum(plan.unchanged for plan in plans)
    say(f"{plural(count, 'file')} {'stale' if is_check else 'changed'}, {unchanged} up to date.")
    if is_check:
        raise typer.Exit(FINDINGS if count else 0)
    _say_how_zones_hold(spec, targets)


def _plan(spec: "Spec", targets: list[str]) -> "Plan":
    from rolegen.render.project import plan_requested
    from rolegen.spec.references import Referenced

    plan = plan_requested(spec, targets, here())
    unopenable = Referenced(spec.workspace).faults(rule for role in spec.roles for rule in role.rules)
    complain([*plan.kept, *unopenable], spec.root)
    return plan


def _is_fresh(spec: "Spec", targets: list[str], diff: bool) -> bool:
    plan = _plan(spec, targets)
    source = shown(spec.root, spec.source.path)
    if diff:
        show_diff(change._replace(path=shown(spec.root, change.path)) for change in plan.changes)
    elif plan.changes:
        edited = {finding.place.path: f" ({finding.message})" for finding in plan.blocked}
        for change in plan.changes:
            say(f"would {change.verb} {shown(spec.root, change.path)}{edited.get(change.path, '')}")
        where = "" if spec.root == here() else f" {source}"
        say(f"{plural(len(plan.changes), 'file')} stale: run `rolegen render{where}`.")
    else:
        say(f"{source}: {plural(plan.unchanged, 'file')} up to date.")
    return not plan.changes


def _write(spec: "Spec", targets: list[str], force: bool) -> None:
    plan = _plan(spec, targets)
    if plan.blocked and not force:
        raise Refusal(plan.blocked, spec.root)
    with working_in(spec.root):
        apply(spec.root, plan.changes)
    for change in plan.changes:
        say(f"{_DONE[change.verb]} {shown(spec.root, change.path)}")
    say(f"{plural(len(plan.changes), 'file')} changed, {plan.unchanged} already up to date.")
    _say_how_zones_hold(spec, targets)
    _say_next_steps(spec, {change.path for change in plan.changes if change.new})


def _say_how_zones_hold(spec: "Spec", targets: list[str]) -> None:
    from rolegen.clients import CLIENTS
    from rolegen.render.enforcement import advice_only

    by_clients: dict[str, list[str]] = {}
    for role in spec.roles:
        titles = [CLIENTS[name].title for name in advice_only(spec, role) if not targets or name in targets]
        if titles and spec.only in (None, role.name):
            by_clients.setdefault(", ".join(titles), []).append(role.name)
    for clients, names in by_clients.items():
        more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
        say(f"On {clients} the zone is only advice for: {', '.join(names[:_MAX_NAMED])}{more}.")


def _say_next_steps(spec: "Spec", written: set[str]) -> None:
    """Print what the user must do before the files that were just written take effect."""
    from rolegen.clients import CLIENTS
    from rolegen.render.enforcement import unsupported_settings

    clients = [CLIENTS[name] for name in spec.targets]
    newly_guarded = [client for client in clients if spec.enforce and client.guard.hooks.file in written]
    steps = ["Commit the files above, including `.rolegen/`."] if newly_guarded else []
    steps += [client.guard.hooks.trust_step for client in newly_guarded]
    for client in clients:
        if any(path.startswith(f"{client.layout.agents_dir}/") for path in written):
            steps.append(client.format.after_render)
    if any(steps):
        say("Next:")
    for step in filter(None, steps):
        say(f"- {step}")
    for client in newly_guarded:
        for limit in unsupported_settings(spec, client.name):
            say(f"{client.title}: {limit}")
    if newly_guarded:
        say("The guard has limits that differ by client. `rolegen clients` lists them.")
