"""Plan the delegation block: the marked text in AGENTS.md or CLAUDE.md that says which role to call, and when."""

import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.guidelines import MainAgentText, imports_of
from rolegen.clients.protocol import SHARED_INSTRUCTIONS, Client
from rolegen.core.cache import cached
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Refusal, is_newer, refusal
from rolegen.core.regex import regex
from rolegen.core.source import MAX_BYTES, Source
from rolegen.project import guidelines, marker
from rolegen.project.block import block_span, conflict_hunks, has_text, inputs_of, is_intact, release_of, with_markers
from rolegen.project.roles import settings_of
from rolegen.prose import markdown
from rolegen.prose.content import short_digest
from rolegen.render.guard import supported_clients
from rolegen.render.plan import Plan
from rolegen.render.templates import fill
from rolegen.spec.model import Role, Spec

# These files are searched for an old block even when `delegation` does not list them.
USUAL_FILES = (*guidelines.NAMES, *(path for path in guidelines.PLACES if path.endswith(guidelines.NAMES)))
_MAX_DESCRIPTION = 240
# One line, with its line ending if it has one.
_LINE = regex(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def _safe_description(description: str) -> str:
    """Return a role's description, shortened and escaped for a guideline file.

    In these files `@path` imports another file, and `<!--` hides the text after it.
    """
    short = description
    if len(description) > _MAX_DESCRIPTION:
        short = textwrap.shorten(description, _MAX_DESCRIPTION, placeholder=" …")
    return re.sub(r"(?<!\S)@|<(?=!--)", lambda found: "\\" + found[0], short)


class Block(NamedTuple):
    """What one guideline file should have between rolegen's markers."""

    source: Source
    exists: bool
    readers: list[str]
    """The clients that get the list of roles from this file. It is empty if the file imports another with the list."""
    import_line: str
    """The `@AGENTS.md` that the block starts with, if any."""
    is_loaded: bool
    """Whether a client loads the file by its name. If not, the block is written for all clients."""


def _import_line(spec: Spec, path: str, source: Source) -> str:
    """Return the `@AGENTS.md` line that the block in this file must start with, or "" if it needs none.

    Claude Code stops reading AGENTS.md once CLAUDE.md exists. So a CLAUDE.md that rolegen creates imports AGENTS.md.
    """
    read_instead_of_agents_md = any(path in client.main_agent.read_instead_of_agents_md for client in CLIENTS.values())
    if not read_instead_of_agents_md or source.path == SHARED_INSTRUCTIONS or path not in spec.delegation:
        return ""
    line = "@" + "../" * path.count("/") + SHARED_INSTRUCTIONS
    resolved = _resolve_conflict(source)
    outside = _lines_outside_block(resolved)
    has_user_text = bool("".join(outside).strip())
    block_has_import = line in resolved.lines and line not in outside
    if has_user_text and not block_has_import:
        return ""
    return line if SHARED_INSTRUCTIONS in spec.delegation or spec.workspace.is_file(SHARED_INSTRUCTIONS) else ""


@cached
def planned_text(spec: Spec, client: str) -> MainAgentText:
    """Return what a client's main agent will read once every file that `delegation` lists exists."""
    new_files = [Source(path, "new") for path in spec.delegation if not spec.workspace.size(path)]
    return CLIENTS[client].main_agent_text(spec.workspace.with_unsaved(new_files), settings_of(spec, client))


def _clients_reading(spec: Spec, path: str) -> list[str]:
    """Return the clients that load a guideline file by its name."""
    file, real = path.rpartition("/")[2], spec.workspace.resolve(path)
    return [
        name
        for name in supported_clients(spec)
        if file in (*CLIENTS[name].main_agent.instructions, *settings_of(spec, name).instructions)
        or real in planned_text(spec, name).room
    ]


def blocks(spec: Spec, fail: Callable[[Refusal], None]) -> dict[str, Block]:
    """Return the block of each file that `delegation` lists or that may have an old one, by the file's real path.

    A listed file that imports another listed one does not repeat its list. `fail` gets the errors.
    """
    found: dict[str, Block] = {}
    loaded_by: dict[str, list[str]] = {}
    for path in dict.fromkeys((*spec.delegation, *USUAL_FILES)):
        is_listed = path in spec.delegation
        try:
            if is_listed or spec.workspace.is_file(path):
                real = real_path(spec.workspace, path)  # CLAUDE.md is often a link to AGENTS.md
                exists = spec.workspace.has_entry(real)
                source = spec.workspace.read(real, MAX_BYTES) if exists else Source(real, "")
                clients = _clients_reading(spec, path)
                found.setdefault(real, Block(source, exists, [], _import_line(spec, path, source), bool(clients)))
                loaded_by.setdefault(real, []).extend(clients or CLIENTS)
                found[real].readers.extend(clients or CLIENTS if is_listed else ())
        except Refusal as refused:
            if is_listed:
                fail(refused)
    for real, block in found.items():
        text = f"{block.import_line}\n{block.source.text}"
        imports = {name: imports_of(CLIENTS[name].main_agent.reading, real, text) for name in loaded_by[real]}
        for imported in dict.fromkeys(path for paths in imports.values() for path in paths):
            if imported != real and imported in found and found[imported].readers:
                # Some clients follow no import. They need this file's own list, unless they load the other anyway.
                served = [name for name in imports if imported in imports[name] or name in loaded_by[imported]]
                found[imported].readers.extend(served)
                found[imported] = found[imported]._replace(is_loaded=found[imported].is_loaded or block.is_loaded)
                if all(name in served for name in block.readers if name in spec.targets):
                    block.readers.clear()
                break
    return found


def _listed_roles(spec: Spec, block: Block) -> list[Role]:
    return [role for role in spec.roles if set(role.targets) & set(block.readers) and spec.delegates_to(role)]


def _item(spec: Spec, role: Role, block: Block) -> tuple[Role, str, list[tuple[str, str]], list[str]]:
    """Return a role, its description, its other names with their clients, and its clients if a reader lacks it."""
    readers = [name for name in spec.targets if name in block.readers]
    clients = [name for name in readers if name in role.targets]
    names = [(role.name_on(name), CLIENTS[name].title) for name in clients if role.name_on(name) != role.name]
    only_on = [CLIENTS[name].title for name in clients] if clients != readers else []
    return role, _safe_description(role.description_on(clients[0])), names, only_on


def _block_text(spec: Spec, block: Block) -> tuple[str, str]:
    """Return the block's text, which is empty if the file needs none, and a digest of what the spec says about it."""
    roles = _listed_roles(spec, block)
    values = {
        "covers": spec.gate.covers,
        "required": [role.name for role in spec.required_verifiers],
        "has_verifier": any(role.kind == "verifier" for role in roles),
    }
    inputs = short_digest([values, spec.lang, spec.targets] if roles else None)
    if not roles:
        return block.import_line if not block.readers else "", inputs
    spawn_advice = [CLIENTS[name].main_agent.spawn_advice for name in spec.targets]
    items = [_item(spec, role, block) for role in roles]
    body = fill(
        f"{spec.lang}/delegation.md.j2",
        roles=items,
        other_names={role.name: names for role, _, names, _ in items},
        included=[glob for glob in spec.gate.covers if not glob.startswith("!")],
        excluded=[glob[1:] for glob in spec.gate.covers if glob.startswith("!")],
        spawn_advice=[by_language[spec.lang] for by_language in spawn_advice if by_language],
        **values,
    )
    return f"{block.import_line}\n\n{body}".lstrip("\n"), inputs


def plan_delegation(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    """Plan a block in each file that `delegation` lists, and its removal from the usual files that are not listed."""
    selected = {client.name for client in clients}
    for path, block in blocks(spec, plan.fail).items():
        try:
            if not selected.isdisjoint([*block.readers, *(_clients_reading(spec, path) or CLIENTS)]):
                _plan_block(plan, spec, block)
        except Refusal as refused:
            plan.fail(refused)


def _lines_outside_block(source: Source) -> list[str]:
    start, end = block_span(source) or (0, 0)
    return source.lines[:start] + source.lines[end:]


def _resolve_conflict(source: Source) -> Source:
    """Return one side of the merge conflicts in the block, if the sides differ nowhere else. Otherwise return `source`.

    A side whose block is unedited is preferred.
    """
    sides = [Source(source.path, side) for side in marker.sides(source.raw, conflict_hunks(source.raw))]
    if not sides or _lines_outside_block(sides[0]) != _lines_outside_block(sides[1]):
        return source
    start, end = block_span(sides[1]) or (0, 0)
    return sides[1] if end and is_intact(sides[1].lines[start:end]) else sides[0]


def _is_upgrade(spec: Spec, block: Block, present: list[str], inputs: str) -> bool:
    """Return whether an unedited block differs from the new one only because another release wrote it."""
    words = " ".join(" ".join(present).split())
    if not inputs_of(present):  # Before 0.5.0. A change to a role shows in that role's own files.
        return block.source.path in spec.delegation and all(f"`{glob}`" in words for glob in spec.gate.covers)
    items = [_item(spec, role, block) for role in _listed_roles(spec, block)]
    values = [value for role, description, names, _ in items for value in (role.name, description, *dict(names))]
    has_same_items = len(items) == sum(line.startswith(("- ", "* ")) for line in present)
    return inputs_of(present) == inputs and has_same_items and all(" ".join(each.split()) in words for each in values)


def _is_cut_off(spec: Spec, source: Source, lines: list[str]) -> bool:
    """Return whether one of the spec's clients would stop reading before the end of these first lines of the file."""
    real, size = spec.workspace.resolve(source.path), len(source.encode("".join(lines)))
    return any(size > planned_text(spec, name).room.get(real, size) for name in spec.targets)


def _near_top(spec: Spec, source: Source, lines: list[str], new_lines: list[str]) -> list[str] | None:
    """Return the file with the block before its first section, or else at its start. None if that does not fit."""
    start = markdown.header_end(source.lines)
    text = markdown.scan([line.rstrip("\r\n") for line in lines])
    sections = [index for index, line, kind in text if kind == "text" and line.startswith("## ") and index >= start]
    for index in (*sections[:1], start):
        if not _is_cut_off(spec, source, lines[:index] + new_lines):
            return [*lines[:index], *new_lines, source.newline, *lines[index:]]
    return None


def _without_block(lines: list[str], start: int, end: int) -> list[str]:
    """Return the file without the block, and without the blank line that was added with it."""
    if end == len(lines):
        return lines[: start - 1 if start and not lines[start - 1].strip() else start]
    return lines[:start] + lines[end + (not lines[end].strip()) :]


def _plan_block(plan: Plan, spec: Spec, block: Block) -> None:
    """Plan to add, update or remove the block of one file."""
    on_disk = block.source
    source = _resolve_conflict(on_disk)
    had_conflict = source is not on_disk
    body, inputs = _block_text(spec, block)
    span = block_span(source)
    present = source.lines[slice(*span)] if span else []
    is_from_this_spec = bool(present) and f" from {marker.escaped_path(plan.source)};" in present[0]
    has_same_text = bool(body and present) and has_text(present, body)
    lines, newline = _LINE.findall(source.raw), source.newline
    is_as_written = has_same_text and is_from_this_spec and not had_conflict and inputs_of(present) == inputs
    if span and is_as_written and not _is_cut_off(spec, source, lines[: span[1]]):
        plan.unchanged += 1
        return
    new_lines = [line + newline for line in with_markers(body, plan.source, inputs)] if body else []
    up_to_block = lines[: span[0]] if span else [*lines, newline * 2]
    moved = None
    if body and _is_cut_off(spec, source, up_to_block + new_lines):
        moved = _near_top(spec, source, _without_block(lines, *span) if span else lines, new_lines)
    is_current = has_same_text and is_from_this_spec and not (had_conflict or moved)
    plan.unchanged += is_current
    if is_current and (is_as_written or is_newer(release_of(present))):
        return
    if not body and not is_from_this_spec:
        return
    if span is None:
        if lines:  # One blank line goes before the block. It is removed when the block is.
            new_lines.insert(0, newline if source.text.endswith("\n") else newline * 2)
        lines = moved or lines + new_lines
        if block_span(Source(source.path, "".join(lines))) is None:
            hint = "close it, so that the delegation block can be added after it"
            raise refusal("a code fence is never closed", hint, source.place())
    else:
        start, end = span
        release = release_of(present)
        if is_newer(release):
            plan.newer[source.path] = release
        elif not has_same_text and not is_intact(present):
            hint = "move your text outside the markers, then pass --force"
            plan.blocked.append(Finding(source.place(start + 1), "rolegen's block was edited", hint))
        elif (
            is_from_this_spec
            and not (had_conflict or moved or is_current)
            and _is_upgrade(spec, block, present, inputs)
        ):
            plan.upgrades.add(source.path)
        lines = moved or (lines[:start] + new_lines + lines[end:] if body else _without_block(lines, start, end))
    old = on_disk.encode(on_disk.raw) if block.exists else None
    new = on_disk.encode("".join(lines)) if lines else None
    (plan.upkeep if is_current else plan.changes).append(Change(source.path, old, new))
