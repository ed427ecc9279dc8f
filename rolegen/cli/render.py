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
    say,
    show_diff,
    shown,
    valid_spec,
)
from rolegen.core.files import apply, rebased, refuse, working_in
from rolegen.core.findings import plural, refusal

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
    directory: Directory = None,
) -> None:
    """Write each client's role files from the spec."""
    targets = client_names(target)
    specs = [valid_spec(spec)] if spec else _specs_here(check or diff, targets)
    if not (check or diff):
        for own in specs:
            _write(own, targets, force)
    elif [own for own in specs if not _is_fresh(own, targets, diff)]:
        raise typer.Exit(FINDINGS)


def _specs_here(is_check: bool, targets: list[str]) -> "list[Spec]":
    """A check covers the nested specs too. So does a render, in a folder that has no spec of its own."""
    from rolegen.spec.load import find_spec

    cwd = Path.cwd().resolve()
    own = [valid_spec()] if find_spec(cwd) else []
    if own and own[0].lists_roles and not is_check:
        return own
    from rolegen.project.discover import nested_specs

    nested = map(valid_spec, nested_specs(*((own[0].root, own[0].lint.exclude) if own else (cwd, ()))))
    wanted = [
        spec for spec in (*own, *nested) if spec.lists_roles and (not targets or set(targets) & set(spec.targets))
    ]
    return wanted or own or [valid_spec()]


def _plan(spec: "Spec", targets: list[str]) -> "Plan":
    from rolegen.render.project import plan_project
    from rolegen.spec.references import Referenced

    with working_in(spec.root):
        plan = plan_project(spec, targets)
    if not spec.lists_roles:
        hint = "add one under `roles:`; to remove all that was rendered, write `roles: {}`"
        raise refusal(f"{shown(spec.root, spec.source.path)} has no roles to render", hint)
    if targets and not plan.changes and not plan.unchanged:
        raise refusal(f"no role is rendered for {', '.join(targets)}", "add it to `targets` in the spec")
    unopenable = Referenced(spec.root).faults(rule for role in spec.roles for rule in role.rules)
    complain(rebased(finding, spec.root) for finding in (*plan.kept, *unopenable))
    return plan


def _is_fresh(spec: "Spec", targets: list[str], diff: bool) -> bool:
    plan = _plan(spec, targets)
    edited = {finding.place.path: f" ({finding.message})" for finding in plan.blocked}
    if diff:
        show_diff(change._replace(path=shown(spec.root, change.path)) for change in plan.changes)
    for change in () if diff else plan.changes:
        say(f"would {change.verb} {shown(spec.root, change.path)}{edited.get(change.path, '')}")
    if plan.changes and not diff:
        where = "" if spec.root == Path.cwd().resolve() else f" {shown(spec.root, spec.source.path)}"
        say(f"{plural(len(plan.changes), 'file')} stale: run `rolegen render{where}`.")
    elif not diff:
        say(f"{shown(spec.root, spec.source.path)}: {plural(plan.unchanged, 'file')} up to date.")
    return not plan.changes


def _write(spec: "Spec", targets: list[str], force: bool) -> None:
    plan = _plan(spec, targets)
    if plan.blocked and not force:
        raise refuse(spec.root, plan.blocked)
    with working_in(spec.root):
        apply(spec.root, plan.changes)
    for change in plan.changes:
        say(f"{_DONE[change.verb]} {shown(spec.root, change.path)}")
    say(f"{plural(len(plan.changes), 'file')} changed, {plan.unchanged} already up to date.")
    _say_how_zones_hold(spec, targets)
    _say_what_hooks_need(spec, {change.path for change in plan.changes if change.new})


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


def _say_what_hooks_need(spec: "Spec", written: set[str]) -> None:
    from rolegen.clients import CLIENTS

    for client in CLIENTS.values() if spec.enforce else ():
        if client.hooks.file in written and not client.names_role_in_hooks:
            say(f"On {client.title} a write outside a zone is not prevented; it is found when the role stops.")
        if client.hooks.file in written and client.hooks.trust_step:
            say(client.hooks.trust_step)
