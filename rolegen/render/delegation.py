"""Plan the delegation block: the marked text in AGENTS.md or CLAUDE.md that says which role to call, and when."""

import re
import textwrap
from collections.abc import Callable
from functools import partial

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import SHARED_INSTRUCTIONS, Client
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.releases import is_newer
from rolegen.core.source import MAX_BYTES, Source
from rolegen.project import conflicts, guidelines, marker
from rolegen.project.block import block_span, conflict_hunks, has_text, is_intact, release_of, with_markers
from rolegen.render.guard import supported_clients
from rolegen.render.plan import Plan
from rolegen.render.templates import EARLIER_WORDING, fill
from rolegen.spec.model import Spec

# These files are searched for an old block even when `delegation` does not list them.
USUAL_FILES = (*guidelines.NAMES, *(path for path in guidelines.PLACES if path.endswith(guidelines.NAMES)))
_MAX_DESCRIPTION = 240
# One line, with its line ending if it has one.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def _safe_description(description: str) -> str:
    """Return a role's description, shortened and escaped for a guideline file.

    In these files `@path` imports another file, and `<!--` hides the text after it.
    """
    short = description
    if len(description) > _MAX_DESCRIPTION:
        short = textwrap.shorten(description, _MAX_DESCRIPTION, placeholder=" …")
    return re.sub(r"(?<!\S)@|<(?=!--)", lambda found: "\\" + found[0], short)


def _shared_import(spec: Spec, path: str, source: Source) -> str:
    """Return the `@AGENTS.md` line that the block in this file must start with, or "" if it needs none.

    Claude Code stops reading AGENTS.md once CLAUDE.md exists. So a CLAUDE.md that rolegen creates imports AGENTS.md.
    """
    read_instead_of_agents_md = any(path in client.main_agent.read_instead_of_agents_md for client in CLIENTS.values())
    if not read_instead_of_agents_md or source.path == SHARED_INSTRUCTIONS:
        return ""
    line = "@" + "../" * path.count("/") + SHARED_INSTRUCTIONS
    resolved = _resolve_conflict(source)
    outside = _lines_outside_block(resolved)
    has_user_text = bool("".join(outside).strip())
    block_has_import = line in resolved.lines and line not in outside
    if has_user_text and not block_has_import:
        return ""
    shared_exists = SHARED_INSTRUCTIONS in spec.delegation or spec.workspace.is_file(SHARED_INSTRUCTIONS)
    return f"{line}\n\n" if shared_exists else ""


def _block_text(spec: Spec, clients: list[str], import_line: str, wording: str = "") -> str:
    """Return the block's text for a file that these clients read. It is empty if none of them has a role."""
    roles = [role for role in spec.roles if set(role.targets) & set(clients) and spec.delegates_to(role)]
    if not roles:
        return ""
    spawn_advice = [CLIENTS[name].main_agent.spawn_advice for name in spec.targets]
    body = fill(
        f"{wording}{spec.lang}/delegation.md.j2",
        roles=[(role, _safe_description(role.description)) for role in roles],
        covers=spec.gate.covers,
        required=[role.name for role in spec.required_verifiers],
        has_verifier=any(role.kind == "verifier" for role in roles),
        spawn_advice=[by_language[spec.lang] for by_language in spawn_advice if by_language],
    )
    return import_line + body


def _clients_reading(spec: Spec, path: str) -> list[str]:
    """Return the clients that load a guideline file. If none loads it by name, it may be meant for any: return all."""
    file = path.rpartition("/")[2]
    readers = []
    for name in supported_clients(spec):
        settings = CLIENTS[name].format.read_settings(spec.workspace, False)
        if file in (settings.instructions or CLIENTS[name].main_agent.instructions):
            readers.append(name)
    return readers or list(CLIENTS)


def plan_delegation(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    """Plan a block in each file that `delegation` lists, and its removal from the usual files that are not listed."""
    selected = {client.name for client in clients}
    seen: set[str] = set()
    for path in (*spec.delegation, *USUAL_FILES):
        is_listed = path in spec.delegation
        if selected.isdisjoint(_clients_reading(spec, path)) or not (is_listed or spec.workspace.is_file(path)):
            continue
        try:
            real = real_path(spec.workspace, path)  # CLAUDE.md is often a link to AGENTS.md
            exists = spec.workspace.has_entry(real)
            source = spec.workspace.read(real, MAX_BYTES) if exists else Source(real, "")
        except Refusal as refused:
            if is_listed:
                plan.fail(refused)
            continue
        if real in seen:
            continue
        seen.add(real)
        aliases = [other for other in spec.delegation if spec.workspace.resolve(other) == spec.root / real]
        try:
            readers = [client for alias in aliases for client in _clients_reading(spec, alias)]
            render_block = partial(_block_text, spec, readers, _shared_import(spec, path, source))
            _plan_block(plan, source, exists, render_block)
        except Refusal as refused:
            plan.fail(refused)


def _lines_outside_block(source: Source) -> list[str]:
    start, end = block_span(source) or (0, 0)
    return source.lines[:start] + source.lines[end:]


def _resolve_conflict(source: Source) -> Source:
    """Return one side of the merge conflicts in the block, if the sides differ nowhere else. Otherwise return `source`.

    A side whose block is unedited is preferred.
    """
    sides = [Source(source.path, side) for side in conflicts.sides(source.raw, conflict_hunks(source.raw))]
    if not sides or _lines_outside_block(sides[0]) != _lines_outside_block(sides[1]):
        return source
    start, end = block_span(sides[1]) or (0, 0)
    return sides[1] if end and is_intact(sides[1].lines[start:end]) else sides[0]


def _has_earlier_wording(present: list[str], earlier: str) -> bool:
    """For earlier releases: return whether the block is as 0.1.0 wrote it, with or without the `@` import."""
    return has_text(present, earlier) or has_text(present, re.sub(r"\A@.*", "", earlier))


def _plan_block(plan: Plan, on_disk: Source, exists: bool, render_block: Callable[[str], str]) -> None:
    """Plan to add, update or remove the block of one file.

    `render_block` takes a wording ("" for the current one), and returns the text that the block should have.
    """
    source = _resolve_conflict(on_disk)
    had_conflict = source is not on_disk
    body = render_block("")
    span = block_span(source)
    present = source.lines[slice(*span)] if span else []
    is_from_this_spec = bool(present) and f" from {marker.escaped_path(plan.source)};" in present[0]
    has_same_text = bool(body and present) and has_text(present, body)
    if has_same_text and is_from_this_spec and not had_conflict:
        plan.unchanged += 1
        return
    if not body and not is_from_this_spec:
        return
    lines, newline = _LINE.findall(source.raw), source.newline
    new_lines = [line + newline for line in with_markers(body, plan.source)] if body else []
    if span is None:
        if lines:  # One blank line goes before the block. It is removed when the block is.
            new_lines.insert(0, newline if source.text.endswith("\n") else newline * 2)
        lines += new_lines
        if block_span(Source(source.path, "".join(lines))) is None:
            hint = "close it, so that the delegation block can be added after it"
            raise refusal("a code fence is never closed", hint, source.place())
    else:
        start, end = span
        release = release_of(present)
        if is_newer(release):
            plan.newer[source.path] = release
        elif body and not had_conflict and not release and _has_earlier_wording(present, render_block(EARLIER_WORDING)):
            plan.upgrades.add(source.path)
        elif not has_same_text and not is_intact(present):
            hint = "move your text outside the markers, then pass --force"
            plan.blocked.append(Finding(source.place(start + 1), "rolegen's block was edited", hint))
        follows_blank_line = start > 0 and not lines[start - 1].strip()
        if not body and end == len(lines) and follows_blank_line:
            start -= 1
        lines[start:end] = new_lines
    old = on_disk.encode(on_disk.raw) if exists else None
    new = on_disk.encode("".join(lines)) if lines else None
    plan.changes.append(Change(source.path, old, new))
