"""Plan the way out: the role files stay as plain files, and rolegen's markers, hooks and machinery go."""

from dataclasses import replace
from typing import Any

from rolegen.clients import CLIENTS, header
from rolegen.clients.hooks import ENTRY_POINT
from rolegen.core.files import Change, real_path
from rolegen.core.findings import refusal
from rolegen.core.source import Source
from rolegen.core.yamltree import YamlError
from rolegen.project import conflicts, imported, marker
from rolegen.project.block import block_span, unsealed
from rolegen.prose.markdown import header_end
from rolegen.render import hooks, schema
from rolegen.render.delegation import USUAL_FILES
from rolegen.render.enforcement import enforcement
from rolegen.render.guard import FOLDER, plan_guard
from rolegen.render.plan import Plan
from rolegen.render.roles import present_files
from rolegen.spec.model import Spec


def plan_eject(spec: Spec) -> Plan:
    plan = Plan(spec.workspace, spec.source.path)
    for client in CLIENTS.values():
        for path in present_files(spec, client):
            _unmark(plan, plan.locate(path))
    for path in dict.fromkeys(plan.locate(path) for path in (*spec.delegation, *USUAL_FILES)):
        _unmark_block(plan, path)
    plan_guard(plan, replace(spec, enforce=False), list(CLIENTS.values()))
    plan.check()
    for path in (schema.FILE, imported.FILE):
        if spec.workspace.is_file(path):
            plan.changes.append(Change(real_path(spec.workspace, path), spec.workspace.try_bytes(path), None))
    return plan


def lost_zones(spec: Spec) -> dict[str, list[str]]:
    """For each role whose zone the guard held, the clients on which it is now only advice."""
    if not spec.workspace.walk(FOLDER):
        return {}
    unguarded, lost = replace(spec, enforce=False), {}
    for role in spec.roles:
        clients = [name for name in role.targets if enforcement(spec, role, name) != enforcement(unguarded, role, name)]
        if clients:
            lost[role.name] = [CLIENTS[name].title for name in clients]
    return lost


def _rewrite(plan: Plan, source: Source, text: str) -> None:
    plan.changes.append(Change(source.path, source.encode(source.raw), source.saved_as(text)))


def _readable(plan: Plan, path: str) -> Source | None:
    source = None if path in plan.owners or plan.workspace.is_link(path) else plan.workspace.try_read(path)
    plan.owners[path] = None
    if source and "rolegen" in source.text and conflicts.sides(source.text):
        raise refusal("this file holds a merge conflict", "run `rolegen render` first", source.place())
    return source


def _unmark(plan: Plan, path: str) -> None:
    """Hand edits stay, since the file on disk is what is changed."""
    source = _readable(plan, path)
    stamp = marker.read_stamp(source.text) if source else None
    if source and stamp and plan.owns(stamp):
        _rewrite(plan, source, _without_guard(Source(path, stamp.text), on_disk=source))


def _without_guard(source: Source, on_disk: Source) -> str:
    """`source` is the file without its marker, and so one line shorter."""
    lines = source.lines
    end = header_end(lines) - 1
    if end < 1 or ENTRY_POINT not in "".join(lines[:end]):
        return source.text
    try:
        keys = header.read_yaml(lines[1:end], 2).members()
    except YamlError as error:
        raise refusal(f"invalid YAML: {error.message}", "mend the header", on_disk.place(error.line + 1)) from None
    if "hooks" not in keys:
        return source.text
    starts = {name: (node.key or node).line - 1 for name, node in keys.items()}
    after = min((line for line in starts.values() if line > starts["hooks"]), default=end)
    own: dict[str, Any] = hooks.others({"hooks": keys["hooks"].plain()})
    written = source.text.split("\n")
    return "\n".join([*written[: starts["hooks"]], *header.unfolded(own, header.without_rulers), *written[after:]])


def _unmark_block(plan: Plan, path: str) -> None:
    """Its words stay: they are what gets the roles called."""
    source = _readable(plan, path)
    span = block_span(source) if source else None
    if source and span:
        lines = source.text.split("\n")
        lines[span[0] : span[1]] = unsealed(lines[span[0] : span[1]])
        _rewrite(plan, source, "\n".join(lines))
