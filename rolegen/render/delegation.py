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
from rolegen.project.block import block_span, is_intact, release_of, with_markers, words
from rolegen.render.guard import supported_clients
from rolegen.render.plan import Plan
from rolegen.render.templates import EARLIER_WORDING, fill
from rolegen.spec.model import Spec

# These files are searched for an old block even when `delegation` does not list them.
USUAL_FILES = (*guidelines.NAMES, *(path for path in guidelines.PLACES if path.endswith(guidelines.NAMES)))
_MAX_DESCRIPTION = 240
# The release in the block's opening marker: " release:0.3.0".
_RELEASE = re.compile(r" release:[\d.]+")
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
    hides_shared = any(path in client.main_agent.hides_shared for client in CLIENTS.values())
    if not hides_shared or source.path == SHARED_INSTRUCTIONS:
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


def _block_lines(spec: Spec, clients: list[str], import_line: str, wording: str = "") -> list[str]:
    """Return the block for a file that these clients read. It is empty if none of them has a role."""
    roles = [role for role in spec.roles if set(role.targets) & set(clients)]
    if not roles:
        return []
    spawn_advice = [CLIENTS[name].main_agent.spawn_advice for name in spec.targets]
    body = fill(
        f"{wording}{spec.lang}/delegation.md.j2",
        roles=[(role, _safe_description(role.description)) for role in roles],
        covers=spec.gate.covers,
        required=[role.name for role in spec.required_verifiers],
        has_verifier=any(role.kind == "verifier" for role in roles),
        spawn_advice=[by_language[spec.lang] for by_language in spawn_advice if by_language],
    )
    return with_markers(import_line + body, spec.source.path)


def _clients_reading(spec: Spec, path: str) -> list[str]:
    """Return the clients that load a guideline file. If none loads it by name, it may be meant for any: return all."""
    file = path.rpartition("/")[2]
    return [name for name in supported_clients(spec) if file in CLIENTS[name].main_agent.instructions] or list(CLIENTS)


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
            render_block = partial(_block_lines, spec, readers, _shared_import(spec, path, source))
            _plan_block(plan, source, exists, render_block)
        except Refusal as refused:
            plan.fail(refused)


def _lines_outside_block(source: Source) -> list[str]:
    start, end = block_span(source) or (0, 0)
    return source.lines[:start] + source.lines[end:]


def _resolve_conflict(source: Source) -> Source:
    """Return the first side of a merge conflict if the sides differ only inside the block, and otherwise `source`."""
    sides = [Source(source.path, side) for side in conflicts.sides(source.raw) or ()]
    if sides and _lines_outside_block(sides[0]) == _lines_outside_block(sides[1]):
        return sides[0]
    return source


def _has_earlier_wording(present: list[str], earlier: list[str]) -> bool:
    """For earlier releases: return whether the block is as 0.1.0 wrote it, with or without the `@` import."""
    without_import = [line for line in earlier if not line.startswith("@")]
    return not release_of(present) and words(present) in (words(earlier), words(without_import))


def _plan_block(plan: Plan, on_disk: Source, exists: bool, render_block: Callable[[str], list[str]]) -> None:
    """Plan to add, update or remove the block of one file.

    `render_block` takes a wording ("" for the current one), and returns the lines that the block should have.
    """
    source = _resolve_conflict(on_disk)
    had_conflict = source is not on_disk
    block = render_block("")
    span = block_span(source)
    lines, newline = _LINE.findall(source.raw), source.newline
    new_lines = [line + newline for line in block]
    if span is None:
        if not block:
            return
        if lines:  # One blank line goes before the block. It is removed when the block is.
            new_lines.insert(0, newline if source.text.endswith("\n") else newline * 2)
        lines += new_lines
        if block_span(Source(source.path, "".join(lines))) is None:
            hint = "close it, so that the delegation block can be added after it"
            raise refusal("a code fence is never closed", hint, source.place())
    else:
        start, end = span
        present = source.lines[start:end]
        same_text = bool(block) and words(present) == words(block)
        if same_text and not had_conflict and _RELEASE.sub("", present[0]) == _RELEASE.sub("", block[0]):
            plan.unchanged += 1
            return
        is_from_this_spec = f" from {marker.escaped_path(plan.source)};" in present[0]
        if not block and not is_from_this_spec:
            return
        if is_newer(release_of(present)):
            plan.newer[source.path] = release_of(present)
        elif block and not had_conflict and (same_text or _has_earlier_wording(present, render_block(EARLIER_WORDING))):
            plan.upgrades.add(source.path)
        elif not had_conflict and not is_intact(present) and not conflicts.sides("\n".join(present)):
            hint = "move your text outside the markers, then pass --force"
            plan.blocked.append(Finding(source.place(start + 1), "rolegen's block was edited", hint))
        follows_blank_line = start > 0 and not lines[start - 1].strip()
        if not block and end == len(lines) and follows_blank_line:
            start -= 1
        lines[start:end] = new_lines
    old = on_disk.encode(on_disk.raw) if exists else None
    new = on_disk.encode("".join(lines)) if lines else None
    plan.changes.append(Change(source.path, old, new))
