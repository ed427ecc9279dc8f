"""`rolegen render` and `rolegen eject`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rolegen.cli.common import (
    EXIT_FINDINGS,
    Directory,
    Targets,
    client_names,
    display_path,
    print_findings,
    say,
    show_diff,
    valid_spec,
    working_folder,
    workspace,
)
from rolegen.core.files import apply, rebased, remove_leftovers, working_in
from rolegen.core.findings import Refusal, plural, refusal
from rolegen.core.job import Job

if TYPE_CHECKING:
    from rolegen.render.plan import Plan
    from rolegen.spec.model import Spec

_PAST_TENSE = {"create": "wrote", "update": "updated", "remove": "removed"}
_MAX_LISTED_ROLES = 8


def render(
    spec: Annotated[Path | None, typer.Argument(help="A spec or a single-role file. Default: rolegen.yaml.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; exit 1 if a file is out of date.")] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Like --check, and show what would change.")] = False,
    target: Targets = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite hand-written and hand-edited files.")] = False,
    user: Annotated[
        bool, typer.Option("--user", help="Render ~/.config/rolegen/rolegen.yaml: your roles for all projects.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Generate the role files for each coding agent from rolegen.yaml.

    Run it again after each change to rolegen.yaml (the spec), and commit the result. With `enforce: true` it also
    installs the guard, a hook script that limits where each role may write. A file that was written or edited by hand
    is not overwritten without --force.
    """
    from rolegen.render.project import specs_to_render

    targets, is_check = client_names(target), check or diff
    if user:
        if spec:
            raise refusal("--user renders only your personal spec", "leave out either the file or --user")
        _render_personal(targets, is_check, diff, force)
        return
    specs = [valid_spec(spec)] if spec else specs_to_render(workspace(), is_check, targets)
    if is_check:
        up_to_date = [_check(each, targets, diff) for each in specs]
        raise typer.Exit(0 if all(up_to_date) else EXIT_FINDINGS)
    for each in specs:
        _write(each, targets, force)


def _render_personal(targets: list[str], is_check: bool, diff: bool, force: bool) -> None:
    from rolegen.render.roles import personal_spec, plan_personal

    spec = personal_spec()
    plans = plan_personal(spec, targets)
    blocked = [rebased(found, plan.root, working_folder()) for plan in plans for found in plan.blocked]
    if blocked and not force and not is_check:
        raise Refusal(blocked, working_folder())
    for plan in plans:
        print_findings(plan.warnings, plan.root)
        if not is_check:
            with working_in(plan.root):
                apply(plan.root, plan.changes + plan.upkeep)
        changes = [change._replace(path=str(plan.root / change.path)) for change in plan.changes]
        show_diff(changes if diff else ())
        for change in changes:
            say(f"would {change.verb} {change.path}" if is_check else f"{_PAST_TENSE[change.verb]} {change.path}")
    count = sum(len(plan.changes) for plan in plans)
    unchanged = sum(plan.unchanged for plan in plans)
    say(f"{plural(count, 'file')} {'out of date' if is_check else 'changed'}, {unchanged} up to date.")
    if is_check:
        raise typer.Exit(EXIT_FINDINGS if count else 0)
    _say_unenforced_zones(spec, targets)


def _plan(spec: "Spec", targets: list[str]) -> "Plan":
    """Return the plan for a spec, after printing its warnings."""
    from rolegen.lint.repeats import merge_repeats
    from rolegen.render import enforcement, leftovers
    from rolegen.render.project import plan_requested
    from rolegen.spec.references import ReferencedFiles

    is_whole = not targets and spec.only is None and not spec.standalone
    marked = Job(lambda: leftovers.files_with_marker(spec) if is_whole else []).start()
    plan = plan_requested(spec, targets, working_folder())
    broken_references = ReferencedFiles(spec.workspace).faults(rule for role in spec.roles for rule in role.rules)
    findings = [*plan.warnings, *broken_references]
    changed_roles = {plan.owners.get(change.path) for change in plan.changes}
    for check in (enforcement.limits_not_kept, enforcement.contradicted_zones):
        findings += [found for found in check(spec) if found.role in changed_roles]
    if is_whole:
        findings += leftovers.all_of(spec, plan, marked.result())
    print_findings(merge_repeats(findings), spec.root)
    return plan


def _check(spec: "Spec", targets: list[str], diff: bool) -> bool:
    """Print what a render would change, and return whether everything is up to date."""
    plan = _plan(spec, targets)
    source = display_path(spec.root, spec.source.path)
    if diff:
        show_diff(change._replace(path=display_path(spec.root, change.path)) for change in plan.changes)
        return not plan.stale
    reasons = {finding.place.path: f" ({finding.message})" for finding in plan.blocked}
    for change in plan.stale:
        say(f"would {change.verb} {display_path(spec.root, change.path)}{reasons.get(change.path, '')}")
    command = "`rolegen render`" if spec.root == working_folder() else f"`rolegen render {source}`"
    if plan.stale:
        say(f"{plural(len(plan.stale), 'file')} out of date: run {command}.")
    else:
        say(f"{source}: {plural(plan.unchanged + len(plan.upgrades), 'file')} up to date.")
    if plan.upgrades:
        say(f"Another release of rolegen wrote {len(plan.upgrades)} of them. They still work; {command} renews them.")
    return not plan.stale


def _write(spec: "Spec", targets: list[str], force: bool) -> None:
    plan = _plan(spec, targets)
    if plan.blocked and not force:
        raise Refusal(plan.blocked, spec.root)
    with working_in(spec.root):
        remove_leftovers(spec.root, {path.rpartition("/")[0] for path in plan.owners})
        apply(spec.root, plan.changes + plan.upkeep)
    for change in plan.changes:
        say(f"{_PAST_TENSE[change.verb]} {display_path(spec.root, change.path)}")
    say(f"{plural(len(plan.changes), 'file')} changed, {plan.unchanged} already up to date.")
    if renewed := [change for change in plan.upkeep if not change.path.startswith(".rolegen/")]:
        say(f"Only the marker changed in {plural(len(renewed), 'more file')}.")
    _say_unenforced_zones(spec, targets)
    _say_next_steps(spec, plan)


def _say_unenforced_zones(spec: "Spec", targets: list[str]) -> None:
    """Print the roles whose zones are only stated in their prompts, grouped by the clients on which that is so."""
    from rolegen.clients import CLIENTS
    from rolegen.render.enforcement import unenforced_clients

    by_clients: dict[str, list[str]] = {}
    for role in spec.roles:
        titles = [CLIENTS[name].title for name in unenforced_clients(spec, role) if not targets or name in targets]
        if titles and spec.only in (None, role.name):
            by_clients.setdefault(", ".join(titles), []).append(role.name)
    for clients, names in by_clients.items():
        listed, rest = names[:_MAX_LISTED_ROLES], names[_MAX_LISTED_ROLES:]
        more = f" and {len(rest)} more" if rest else ""
        say(f"On {clients} the write zone is not enforced for: {', '.join(listed)}{more}.")


def _say_next_steps(spec: "Spec", plan: "Plan") -> None:
    """Print what the user must do before the files that were just written take effect."""
    from rolegen.clients import CLIENTS
    from rolegen.clients.hooks import ENTRY_POINT
    from rolegen.render.enforcement import unsupported_settings

    written = {change.path for change in plan.changes if change.new}
    had_guard = {change.path for change in plan.changes if ENTRY_POINT.encode() in (change.old or b"")}
    clients = [CLIENTS[name] for name in spec.targets]
    newly_guarded = [client for client in clients if spec.enforce and client.guard.hooks.file in written]
    steps = ["Commit the files above, including `.rolegen/`."] if newly_guarded else []
    for hooks in (client.guard.hooks for client in newly_guarded):
        steps.append(hooks.trust_again if hooks.file in had_guard else hooks.trust_step)
    for client in clients if spec.enforce else ():
        for problem in client.format.read_settings(spec.workspace, False).hooks_off:
            steps.append(f"The guard does not run on {client.title}. {problem.message}: {problem.help}")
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


def eject(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes, and write nothing.")] = False,
    directory: Directory = None,
) -> None:
    """Remove rolegen from the project, and keep the roles as plain files.

    This removes the "Generated by rolegen" comments, and the hooks and script that limit where roles may write
    (the guard). rolegen.yaml is not deleted.
    """
    from rolegen.project.layout import absent_files
    from rolegen.render.eject import lost_zones, plan_eject

    spec = valid_spec()
    with working_in(spec.root):
        plan, lost = plan_eject(spec), lost_zones(spec)
        if not dry_run:
            apply(spec.root, plan.changes)
    print_findings(plan.warnings, spec.root)
    changes = [change._replace(path=display_path(spec.root, change.path)) for change in plan.changes]
    if dry_run:
        show_diff(change for change in changes if change.new is not None)
    for change in changes:
        say(f"would {change.verb} {change.path}" if dry_run else f"{change.verb}d {change.path}")
    will = "would" if dry_run else "will"
    for role, clients in lost.items():
        say(f"The zone of `{role}` {will} no longer be enforced on {', '.join(clients)}.")
    if lost and spec.verdict_files:
        say("With no guard, any agent can write a verdict.")
    for path in absent_files(spec):
        say(f"{display_path(spec.root, path)} was never rendered: that role is only in the spec.")
    say(f"{plural(len(changes), 'file')} {'would change' if dry_run else 'changed'}.")
    say(f"{display_path(spec.root, spec.source.path)}, its prompt files and your receipts are kept.")
    say("Delete them when you are sure, and remove `rolegen` from your CI, git hooks and any prompt that runs it.")
