"""The data of `rolegen list`: when each role is called, where it may write, and how that is enforced."""

import re
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.findings import refusal
from rolegen.core.words import estimate_tokens
from rolegen.guard.kernel import globs
from rolegen.guard.kernel.zones import Zones
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_verifier
from rolegen.prose.analysis import scope
from rolegen.prose.scope import as_glob
from rolegen.render.effects import permissions
from rolegen.render.enforcement import enforcement
from rolegen.render.guard import zones_of
from rolegen.render.output import RoleOutput
from rolegen.spec.model import Role

_MAX_ARROW_LABEL = 90


class Row(NamedTuple):
    """One role in the list. The field names are keys in the JSON output."""

    name: str
    kind: str
    description: str
    write: list[str]
    """The globs of its zone, or a single keyword: `none`, `anywhere` or `undecided`."""
    verdict: str | None
    """The glob of its verdict files, or `reply`. None if no spec declares a verdict for it."""
    held: dict[str, str]
    """How its zone is enforced, by the client's name. The values are those that `enforcement` returns."""
    description_tokens: int = 0
    """An estimate of what it adds to every conversation."""
    prompt_tokens: int = 0
    """An estimate of what it adds to each call."""
    origin: dict[str, str | None] | None = None
    """The `name`, `url` and `ref` of the entry under `shared` that it comes from. None for the project's own role."""
    pin: str | None = None
    """The commit that it was copied from."""
    overrides: tuple[str, ...] = ()
    """The keys of the shared role to which the project gives another value."""


def _row(project: Project, role: RoleFile) -> Row:
    if not isinstance(role, SpecRole):
        return _handwritten_row(role)
    declared = role.definition
    spec = project.spec_of(declared)
    # A file whose header was edited has its own row, because the spec does not describe it.
    unedited = [client for client in role.clients if not _has_edited_header(project, declared, client)]
    enforced = {client: enforcement(spec, declared, client) for client in unedited}
    write = list(declared.zone) or [declared.write]
    verdict = (declared.verdict.file or "reply") if declared.verdict else None
    row = Row(
        role.name,
        "verifier" if role.client and is_verifier(role) else declared.kind,
        role.description,
        write,
        verdict,
        enforced,
    )
    if shared := spec.shared_roles.get(role.name):
        origin = {"name": shared.origin.name, "url": shared.origin.url, "ref": shared.origin.ref}
        return row._replace(origin=origin, pin=shared.origin.commit, overrides=shared.overrides)
    return row


def _has_edited_header(project: Project, role: Role, client: str) -> bool:
    """Return whether the role's file for this client was edited in a way that changes its permissions or hooks."""
    output = RoleOutput(project.spec_of(role), role, CLIENTS[client])
    for file in project.handwritten_files:
        if file.source.path == output.path:
            rendered = output.parse(output.render())
            has_same_hooks = file.values.get("hooks") == rendered.values.get("hooks")  # including the guard's
            return permissions(file) != permissions(rendered) or not has_same_hooks
    return False


def _handwritten_row(role: RoleFile) -> Row:
    """Return the row of a role that no spec declares. Its kind and zone are inferred from its header and prompt."""
    if role.says_readonly:
        write = ["none"]
    else:
        stated = [as_glob(path) for path in scope(role.prompt.text, "").paths]
        write = [glob for glob in stated if "{" not in glob] or ["undecided"]

    if write == ["undecided"]:
        enforced = "open"
    elif role.can_edit or role.has_shell:
        enforced = "advice"
    else:
        enforced = "prevented"

    if is_verifier(role):
        kind = "verifier"
    elif role.says_readonly:
        kind = "reader"
    else:
        kind = "executor"
    return Row(role.name, kind, role.description, write, None, {role.client: enforced})


def _with_costs(row: Row, role: RoleFile, rendered: RoleFile) -> Row:
    """Add the estimates. A rendered prompt also has the sections that rolegen adds."""
    offered = 0 if role.is_manual else estimate_tokens(role.description)
    return row._replace(description_tokens=offered, prompt_tokens=estimate_tokens(rendered.prompt.text))


def description_tokens(listed: list[Row]) -> dict[str, int]:
    """Return what these roles add to every conversation, by client."""
    totals = {name: sum(row.description_tokens for row in listed if name in row.held) for name in CLIENTS}
    return {name: total for name, total in totals.items() if total}


def rows(project: Project) -> list[Row]:
    """Return a row for each role that loads.

    Hand-written twins (the files of one role for different clients) share a row if their description and zone agree.
    """
    merged: dict[tuple[str, ...], Row] = {}
    generated = {file.name: file for file in project.files if file.source.path in project.generated}
    for role in project.roles:
        if role.loads:
            row = _with_costs(_row(project, role), role, generated.get(role.name, role))
            shared = merged.setdefault((row.name, row.description, *row.write), row)
            shared.held.update(row.held | shared.held)
    if not merged:
        raise refusal("found no role to list", "run it in a project with roles, or start one with `rolegen init`")
    return list(merged.values())


def writers_of(project: Project, path: str) -> tuple[list[Row], bool]:
    """Return the roles that may write `path`, and whether the main agent may."""
    zones = zones_of(project.spec) if project.spec else None
    main_agent_may_write = not (zones and zones.denial_reason(None, path))
    return [row for row in rows(project) if _may_write(row, path, zones)], main_agent_may_write


def _may_write(row: Row, path: str, zones: Zones | None) -> bool:
    if zones and zones.denial_reason(row.name, path):
        return False
    if row.write[0] in ("anywhere", "undecided"):
        return True
    return not _writes_nothing(row) and globs.covers(row.write, path)


def _writes_nothing(row: Row) -> bool:
    return row.write == ["none"]


def _label(text: str) -> str:
    """Return `text` as a quoted Mermaid label. Punctuation is escaped: `"` becomes `#34;`."""

    def escape(match: re.Match[str]) -> str:
        return f"#{ord(match[0])};" if match[0].isprintable() else " "

    return '"' + re.sub(r"[^\w ./,-]", escape, text) + '"'


def as_mermaid(listed: list[Row]) -> str:
    """Return a Mermaid flowchart of the roles, their zones, and the verifiers that check those zones."""
    executor_zones = [
        f"zone{number}" for number, row in enumerate(listed) if row.kind == "executor" and not _writes_nothing(row)
    ]
    lines = ["flowchart LR", '  caller(["main agent"])']
    for number, row in enumerate(listed):
        node, zone = f"role{number}", f"zone{number}"
        title = _label(f"{row.name} ({row.kind})")
        lines.append(f"  {node}[{title}]")
        lines.append(f"  caller -->|{_label(row.description[:_MAX_ARROW_LABEL])}| {node}")
        if not _writes_nothing(row):
            lines.append(f"  {node} -->|writes| {zone}[({_label(', '.join(row.write))})]")
        if row.kind == "verifier":
            lines += [f"  {checked} -.->|checked by| {node}" for checked in executor_zones]
            verdict_source = node if _writes_nothing(row) else zone
            lines.append(f"  {verdict_source} ==>|verdict| caller")
    return "\n".join(lines)
