"""The marked block in AGENTS.md or CLAUDE.md that tells the main agent whom to call, and when."""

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
from rolegen.project.block import block_span, is_intact, release_of, sealed, words
from rolegen.render.guard import served
from rolegen.render.plan import Plan
from rolegen.render.templates import EARLIER_WORDING, fill
from rolegen.spec.model import Spec

# Where a block is looked for after `delegation` stops naming its file.
USUAL_FILES = (*guidelines.NAMES, *(path for path in guidelines.PLACES if path.endswith(guidelines.NAMES)))
_MAX_DESCRIPTION = 240
_RELEASE = re.compile(r" release:[\d.]+")
_LINES = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def _inert(description: str) -> str:
    """In these files `@path` imports a file and `<!--` hides the text after it."""
    short = description
    if len(description) > _MAX_DESCRIPTION:
        short = textwrap.shorten(description, _MAX_DESCRIPTION, placeholder=" …")
    return re.sub(r"(?<!\S)@|<(?=!--)", lambda found: "\\" + found[0], short)


def _shared_import(spec: Spec, path: str, source: Source) -> str:
    """The line that keeps a file of rolegen's making from hiding the team's instructions."""
    if (
        not any(path in client.main_agent.hides_shared for client in CLIENTS.values())
        or source.path == SHARED_INSTRUCTIONS
    ):
        return ""
    line = "@" + "../" * path.count("/") + SHARED_INSTRUCTIONS
    merged = _merged(source)
    outside = _outside_block(merged)
    is_ours = not "".join(outside).strip() or (line in merged.lines and line not in outside)
    has_shared = SHARED_INSTRUCTIONS in spec.delegation or spec.workspace.is_file(SHARED_INSTRUCTIONS)
    return f"{line}\n\n" if is_ours and has_shared else ""


def _block(spec: Spec, readers: list[str], opening: str, wording: str = "") -> list[str]:
    roles = [role for role in spec.roles if set(role.targets) & set(readers)]
    if not roles:
        return []
    body = fill(
        f"{wording}{spec.lang}/delegation.md.j2",
        roles=[(role, _inert(role.description)) for role in roles],
        covers=spec.gate.covers,
        required=[role.name for role in spec.required_verifiers],
        has_verifier=any(role.kind == "verifier" for role in roles),
        spawn_advice=[
            CLIENTS[name].main_agent.spawn_advice[spec.lang]
            for name in spec.targets
            if CLIENTS[name].main_agent.spawn_advice
        ],
    )
    return sealed(opening + body, spec.source.path)


def _readers(spec: Spec, path: str) -> list[str]:
    """A file that no client here is known to read may be meant for any."""
    file = path.rpartition("/")[2]
    return [name for name in served(spec) if file in CLIENTS[name].main_agent.instructions] or list(CLIENTS)


def plan_delegation(plan: Plan, spec: Spec, clients: list[Client]) -> None:
    selected = {client.name for client in clients}
    seen: set[str] = set()
    for path in (*spec.delegation, *USUAL_FILES):
        is_wanted = path in spec.delegation
        if selected.isdisjoint(_readers(spec, path)) or not (is_wanted or spec.workspace.is_file(path)):
            continue
        try:
            real = real_path(spec.workspace, path)  # CLAUDE.md is often a link to AGENTS.md
            exists = spec.workspace.has_entry(real)
            source = spec.workspace.read(real, MAX_BYTES) if exists else Source(real, "")
        except Refusal as refused:
            if is_wanted:
                plan.fail(refused)
            continue
        names = [other for other in spec.delegation if spec.workspace.resolve(other) == spec.root / real]
        if real not in seen:
            seen.add(real)
            try:
                readers = [reader for name in names for reader in _readers(spec, name)]
                _update(plan, source, exists, partial(_block, spec, readers, _shared_import(spec, path, source)))
            except Refusal as refused:
                plan.fail(refused)


def _outside_block(source: Source) -> list[str]:
    start, end = block_span(source) or (0, 0)
    return source.lines[:start] + source.lines[end:]


def _merged(source: Source) -> Source:
    """One side of a conflict that lies wholly in the block."""
    sides = [Source(source.path, side) for side in conflicts.sides(source.raw) or ()]
    return sides[0] if sides and _outside_block(sides[0]) == _outside_block(sides[1]) else source


def _is_earlier(present: list[str], earlier: list[str]) -> bool:
    """For earlier releases: return whether the block is as 0.1.0 wrote it. At first it had no `@` import."""
    without_import = [line for line in earlier if not line.startswith("@")]
    return not release_of(present) and words(present) in (words(earlier), words(without_import))


def _update(plan: Plan, found: Source, exists: bool, block_in: Callable[[str], list[str]]) -> None:
    """Plan the block of one file. `block_in` returns the block's lines in a given wording."""
    source, block = _merged(found), block_in("")
    span = block_span(source)
    lines, newline = _LINES.findall(source.raw), source.newline
    new = [line + newline for line in block]
    if span is None:
        if not block:
            return
        if lines:  # exactly one line end is added before the block, and goes again with it
            new.insert(0, newline if source.text.endswith("\n") else newline * 2)
        lines += new
        if block_span(Source(source.path, "".join(lines))) is None:
            raise refusal("a code fence is never closed", "close it, so that the block can follow", source.place())
    else:
        start, end = span
        present = source.lines[start:end]
        is_same = bool(block) and words(present) == words(block)
        if is_same and _RELEASE.sub("", present[0]) == _RELEASE.sub("", block[0]) and source is found:
            plan.unchanged += 1
            return
        if not block and f" from {marker.spelled(plan.source)};" not in present[0]:
            return
        if is_newer(release_of(present)):
            plan.newer[source.path] = release_of(present)
        elif block and source is found and (is_same or _is_earlier(present, block_in(EARLIER_WORDING))):
            plan.upgrades.add(source.path)
        elif source is found and not is_intact(present) and not conflicts.sides("\n".join(present)):
            hint = "move your text outside the markers, then pass --force"
            plan.blocked.append(Finding(source.place(start + 1), "rolegen's block was edited", hint))
        if not block and start and end == len(lines) and not lines[start - 1].strip():
            start -= 1
        lines[start:end] = new
    old = found.encode(found.raw) if exists else None
    plan.changes.append(Change(source.path, old, found.encode("".join(lines)) if lines else None))
