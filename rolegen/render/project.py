"""Plan the render of a whole project: its role files, its delegation block and its guard."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rolegen.clients import CLIENTS
from rolegen.core.files import relative, working_in
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.workspace import Workspace
from rolegen.project import marker
from rolegen.project.root import nested_specs
from rolegen.project.specs import valid_spec
from rolegen.render.delegation import plan_delegation
from rolegen.render.guard import plan_guard
from rolegen.render.plan import Plan
from rolegen.render.roles import plan_roles
from rolegen.render.support_files import plan_git_files
from rolegen.spec import shared
from rolegen.spec.find import find_spec
from rolegen.spec.model import Spec


def specs_to_render(start: Workspace, is_check: bool, targets: Sequence[str]) -> list[Spec]:
    """Return the specs that `rolegen render` works on when it is run in `start`.

    The specs of nested projects are included for `--check`, and when `start` has no spec with roles of its own.
    """
    if find_spec(start):
        own = valid_spec(start)
        if own.lists_roles and not is_check:
            return [own]
        specs, nested = [own], nested_specs(own.workspace, own.lint.exclude)
    else:
        specs, nested = [], nested_specs(start, ())
    specs += [valid_spec(start, path) for path in nested]
    wanted = [spec for spec in specs if spec.lists_roles and (not targets or set(targets) & set(spec.targets))]
    # If none is wanted, load the spec here, so that the user gets a "no spec" or "no roles" error.
    return wanted or [valid_spec(start)]


def plan_project(spec: Spec, targets: Sequence[str] = ()) -> Plan:
    """Return the changes that bring a project's generated files up to date with its spec.

    With no `targets`, every client is planned, so that the files of one that was dropped from the spec are removed.
    """
    if spec.problems:
        raise Refusal(spec.problems)
    clients = [client for client in CLIENTS.values() if not targets or client.name in targets]
    plan = Plan(spec.workspace, spec.source.path)
    plan.errors += edited_copies(spec)
    plan_roles(plan, spec, clients)
    if spec.only is None and not spec.standalone:
        plan_delegation(plan, spec, clients)
    if not spec.standalone:
        plan_guard(plan, spec, clients)
        plan_git_files(plan, spec)
    plan.check()
    plan.ignored = spec.workspace.ignored(change.path for change in plan.changes if change.old is None)
    return plan


def edited_copies(spec: Spec) -> Iterator[Finding]:
    """Yield an error for each copy of shared roles that does not match the digest in its marker."""
    for name in spec.shared:
        copy = spec.workspace.try_read(shared.copy_path(name))
        stamp = marker.read_stamp(copy.path, copy.text) if copy else None
        if copy and not (stamp and stamp.intact):
            hint = "restore it with `git checkout`; to change a shared role, write a role that `extends` it"
            yield Finding(copy.place(), "this copy of shared roles was edited after it was fetched", hint)


def plan_requested(spec: Spec, targets: Sequence[str], start: Path) -> Plan:
    """Return `plan_project` for a `rolegen render` run in `start`. Raises `Refusal` if there is nothing to render."""
    with working_in(spec.root):
        plan = plan_project(spec, targets)
    if not spec.lists_roles:
        hint = "add one under `roles:`; to remove all that was rendered, write `roles: {}`"
        raise refusal(f"{relative(spec.root / spec.source.path, start)} has no roles to render", hint)
    if targets and not plan.changes and not plan.unchanged:
        raise refusal(f"no role is rendered for {', '.join(targets)}", "add it to `targets` in the spec")
    return plan
