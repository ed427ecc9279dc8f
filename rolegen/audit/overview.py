"""Who is called when, who writes where, and how firmly: the rows of `rolegen list`."""

import re
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.findings import refusal
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.reading import scope
from rolegen.prose.scope import as_glob
from rolegen.render.enforcement import enforcement
from rolegen.render.guard import zones_of
from rolegen.runtime.kernel import globs
from rolegen.runtime.kernel.zones import Zones


class Row(NamedTuple):
    """`write` holds globs, or one of the spec's words. `held` says how, by client."""

    name: str
    kind: str
    description: str
    write: list[str]
    verdict: str | None
    held: dict[str, str]


def _row(project: Project, role: RoleFile) -> Row:
    if declared := role.declared:
        held = {client: enforcement(project.spec_of(declared), declared, client) for client in declared.targets}
        verdict = declared.verdict and (declared.verdict.file or "reply")
        return Row(role.name, declared.kind, role.description, list(declared.zone) or [declared.write], verdict, held)
    zone = [glob for glob in map(as_glob, scope(role.prompt.text, "").paths) if "{" not in glob]
    write = ["none"] if role.says_readonly else zone or ["undecided"]
    how = "advice" if role.can_edit or role.has_shell else "prevented"
    if write == ["undecided"]:
        how = "open"
    kind = "reader" if role.says_readonly else "executor"
    if is_verifier(role):
        kind = "verifier"
    return Row(role.name, kind, role.description, write, None, {role.client: how})


def rows(project: Project) -> list[Row]:
    """Hand-written twins that agree share a row."""
    merged: dict[tuple[str, ...], Row] = {}
    for row in (_row(project, role) for role in project.roles if role.loads):
        merged.setdefault((row.name, row.description, *row.write), row).held.update(row.held)
    if not merged:
        raise refusal("found no role to list", "run it in a project with roles, or start one with `rolegen init`")
    return list(merged.values())


def writers_of(project: Project, path: str) -> tuple[list[Row], bool]:
    """The roles that may write `path`, and whether the main agent may."""
    zones = zones_of(project.spec) if project.spec else None
    is_open_to_main = not (zones and zones.objection(None, path))
    return [row for row in rows(project) if _may_write(row, path, zones)], is_open_to_main


def _may_write(row: Row, path: str, zones: Zones | None) -> bool:
    if zones and zones.objection(row.name, path):
        return False
    return row.write[0] in ("anywhere", "undecided") or (row.write != ["none"] and globs.covers(row.write, path))


def _label(text: str) -> str:
    return '"' + re.sub(r"[^\w ./,-]", lambda char: f"#{ord(char[0])};" if char[0].isprintable() else " ", text) + '"'


def as_mermaid(listed: list[Row]) -> str:
    lines = ["flowchart LR", '  caller(["main agent"])']
    for number, row in enumerate(listed):
        node, zone = f"role{number}", f"zone{number}"
        lines += [
            f"  {node}[{_label(f'{row.name} ({row.kind})')}]",
            f"  caller -->|{_label(row.description[:90])}| {node}",
        ]
        if row.write != ["none"]:
            lines.append(f"  {node} -->|writes| {zone}[({_label(', '.join(row.write))})]")
        if row.kind == "verifier":
            work = (
                f"zone{n}" for n, other in enumerate(listed) if other.kind == "executor" and other.write != ["none"]
            )
            lines += [f"  {other} -.->|checked by| {node}" for other in work]
            lines.append(f"  {node if row.write == ['none'] else zone} ==>|verdict| caller")
    return "\n".join(lines)
