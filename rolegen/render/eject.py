"""Plan `rolegen eject`: keep the role files as plain files, and remove rolegen's markers, hooks and guard."""

from dataclasses import replace

from rolegen.clients import CLIENTS, header
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import Source
from rolegen.core.yamltree import YamlError
from rolegen.project import imported, marker
from rolegen.project.block import block_span, conflict_hunks, without_markers
from rolegen.prose.markdown import header_end
from rolegen.render import hooks, support_files
from rolegen.render.delegation import USUAL_FILES
from rolegen.render.enforcement import enforcement
from rolegen.render.guard import FOLDER, plan_guard
from rolegen.render.plan import Plan, conflict_stamp
from rolegen.render.roles import existing_role_files
from rolegen.render.support_files import plan_git_files
from rolegen.spec.model import Spec


def plan_eject(spec: Spec) -> Plan:
    """Return the changes that remove rolegen from a project. The spec and the receipts are kept."""
    plan = Plan(spec.workspace, spec.source.path)
    for client in CLIENTS.values():
        for path in existing_role_files(spec, client):
            _remove_marker(plan, plan.behind_link(plan.locate(path)))
    for path in dict.fromkeys(plan.locate(path) for path in (*spec.delegation, *USUAL_FILES)):
        _remove_block_markers(plan, path)
    plan_guard(plan, replace(spec, enforce=False), list(CLIENTS.values()))
    plan_git_files(plan, replace(spec, enforce=False), is_ejecting=True)
    plan.changes += plan.upkeep
    plan.check()
    for path in (support_files.FILE, imported.FILE):
        if spec.workspace.is_file(path):
            plan.changes.append(Change(real_path(spec.workspace, path), spec.workspace.try_bytes(path), None))
    return plan


def lost_zones(spec: Spec) -> dict[str, list[str]]:
    """Return, by role, the titles of the clients on which its zone is less enforced once the guard is removed."""
    if not spec.workspace.walk(FOLDER):
        return {}
    unguarded = replace(spec, enforce=False)
    lost = {}
    for role in spec.roles:
        clients = [name for name in role.targets if enforcement(spec, role, name) != enforcement(unguarded, role, name)]
        if clients:
            lost[role.name] = [CLIENTS[name].title for name in clients]
    return lost


def _rewrite(plan: Plan, source: Source, text: str) -> None:
    plan.changes.append(Change(source.path, source.encode(source.raw), source.saved_as(text)))


def _read_once(plan: Plan, path: str) -> Source | None:
    """Return a file to rewrite, or None if it is a link, cannot be read, or was already handled."""
    source = None if path in plan.owners or plan.workspace.is_link(path) else plan.workspace.try_read(path)
    plan.owners[path] = None
    return source


def _conflict_error(source: Source) -> Refusal:
    return refusal("this file contains a merge conflict", "run `rolegen render` first", source.place())


def _remove_marker(plan: Plan, path: str) -> None:
    """Remove the marker and the guard's hooks from a role file. It is not rendered again, so hand edits are kept."""
    source = _read_once(plan, path)
    stamp = marker.read_stamp(source.path, source.text) if source else None
    if source and not (stamp and stamp.intact) and conflict_stamp(path, source.text):
        raise _conflict_error(source)
    if source and stamp and plan.owns(stamp):
        _rewrite(plan, source, _without_guard_hooks(Source(path, stamp.text), on_disk=source))


def _without_guard_hooks(source: Source, on_disk: Source) -> str:
    """Return a role file's text without the guard's entries under `hooks` in its header.

    `source` is the file without its marker, so it is one line shorter than `on_disk`, to which errors refer.
    """
    lines = source.lines
    closing_line = header_end(lines) - 1
    if closing_line < 1 or ENTRY_POINT not in "".join(lines[:closing_line]):
        return source.text
    try:
        keys = header.read_yaml(lines[1:closing_line], 2).members()
    except YamlError as error:
        raise refusal(f"invalid YAML: {error.message}", "fix the header", on_disk.place(error.line + 1)) from None
    if "hooks" not in keys:
        return source.text
    key_lines = {name: (node.key or node).line - 1 for name, node in keys.items()}
    start = key_lines["hooks"]
    end = min((line for line in key_lines.values() if line > start), default=closing_line)
    user_hooks = hooks.without_guard_entries({"hooks": keys["hooks"].plain()})
    new_lines = source.text.split("\n")
    new_lines[start:end] = header.unfolded(user_hooks, header.one_line_without_dashes)
    return "\n".join(new_lines)


def _remove_block_markers(plan: Plan, path: str) -> None:
    """Turn the delegation block into plain text. The text is kept, because it tells the main agent to call roles."""
    source = _read_once(plan, path)
    if source and conflict_hunks(source.text):
        raise _conflict_error(source)
    span = block_span(source) if source else None
    if source and span:
        lines = source.text.split("\n")
        start, end = span
        lines[start:end] = without_markers(lines[start:end])
        _rewrite(plan, source, "\n".join(lines))
