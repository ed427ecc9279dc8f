"""Turn twins (one role's files for different clients) into the keys of one role of a spec."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.findings import clip
from rolegen.core.source import Source
from rolegen.importer import twin_text
from rolegen.importer.zone import stated_write
from rolegen.lint.drift.copies import copies_in
from rolegen.project import marker
from rolegen.project.model import Project
from rolegen.prose import commonmark, links
from rolegen.prose.language import language
from rolegen.prose.markdown import trim_blank_lines
from rolegen.render.effects import header_keys
from rolegen.spec.client_text import ALL
from rolegen.spec.model import Role


@dataclass
class Draft:
    """A role that is about to be added to the spec, or more files for one that it has."""

    name: str
    twins: list[RoleFile]
    """The files that it is imported from, one for each client."""
    existing: Role | None = None
    keys: dict[str, Any] = field(default_factory=dict)
    """Its keys in the spec."""
    notes: list[str] = field(default_factory=list)
    """The advice to print for the user."""

    @property
    def comments(self) -> list[str]:
        """The comments in its files, as lines to write above the role."""
        return list(dict.fromkeys(line for twin in self.twins for line in comments_of(twin.source)))


def prompt_of(file: RoleFile) -> str:
    return trim_blank_lines(file.prompt.text)


def description_of(file: RoleFile) -> str:
    """Return a file's description, with its line breaks."""
    written = CLIENTS[file.client].format.own_keys(file).get("description")
    return written.strip() if isinstance(written, str) else file.description


def client_keys(file: RoleFile, name: str, description: str | None) -> dict[str, Any]:
    """Return the keys for one client of the role `name`. Without `description`, the file's own is given up."""
    file_format = CLIENTS[file.client].format
    written = file_format.own_keys(file)
    keys: dict[str, Any] = {}
    if file.name != name or ("name" in written and not file_format.has_name_key):
        keys["name"] = file.name
    if description is not None and description_of(file).split() not in ([], description.split()):
        keys["description"] = description_of(file)
    usual = ("name", "description") if file_format.has_name_key or "name" in keys else ("description",)
    if missing := [key for key in usual if key not in written]:
        keys["omit"] = missing
    return keys | header_keys(file)


def output_of(file: RoleFile, name: str, default_folder: str) -> str | None:
    """Return the role's `output` for this file: its folder or its path. Return None if it needs none."""
    folder, _, file_name = file.source.path.rpartition("/")
    if file_name != name + CLIENTS[file.client].layout.suffixes[0]:
        return file.source.path
    return None if (folder or ".") == default_folder else folder or "."


def fill_keys(project: Project, draft: Draft, prefer: str | None) -> None:
    """Set the keys that render the twins as they are. With `prefer`, all of them get that client's text."""
    preferred = next((twin for twin in draft.twins if twin.client == prefer), None)
    lead = preferred or draft.twins[0]
    clients = [twin.client for twin in draft.twins]
    description = next(filter(None, map(description_of, (lead, *draft.twins))), "")
    write = stated_write(draft.twins)
    keys = draft.keys = {"description": description, "write": write}
    if lead.has_shell != (write != "none"):
        keys["shell"] = lead.has_shell
    keys |= {"targets": clients, "as_written": clients}
    if language(lead.prompt.text) != (project.spec.lang if project.spec else "en"):
        keys["sections"] = False
    for twin in draft.twins:
        if own := client_keys(twin, draft.name, None if preferred else description):
            keys[twin.client] = own

    lines = [(line, ALL) for line in prompt_of(lead).split("\n")]
    for twin in () if preferred else draft.twins[1:]:
        lines = twin_text.with_twin(lines, twin.client, prompt_of(twin))
    if _links_move_with_folder(project, lead, [] if preferred else draft.twins):
        keys["links_from"] = posixpath.dirname(lead.source.path) or "."
    keys["prompt"] = twin_text.as_text(lines, clients)
    draft.notes = list(_guideline_references(project, prompt_of(lead)))


def _links_move_with_folder(project: Project, lead: RoleFile, twins: list[RoleFile]) -> bool:
    """Return whether the prompt has relative links, and adjusting them for each twin's folder changes none."""
    workspace, start = project.workspace, posixpath.dirname(lead.source.path)
    return links.has_relative_links(lead.prompt.text, workspace, start) and all(
        links.rebase(twin.prompt.text, workspace, start, posixpath.dirname(twin.source.path)) == twin.prompt.text
        for twin in twins
    )


def comments_of(file: Source) -> list[str]:
    """Return a role file's comments as lines for the spec. One that is beside or inside a value says which."""
    lines = file.lines
    # Cursor also loads a file that has text above its header.
    start = 0 if file.path.endswith(".toml") else next((n for n, line in enumerate(lines) if line.rstrip() == "---"), 0)
    found = [line for line in lines[:start] if line.strip()]
    lines = lines[start:]
    for comment in marker.header_comments(file.path, "\n".join(lines)):
        text = comment.text.lstrip("#").strip()
        if not comment.is_on_own_line:
            text = f"{clip(comment.before.strip().removeprefix('- '))} # {text}"
        elif comment.before:
            above = (line for line in reversed(lines[: comment.line]) if line[:1].isalpha())
            text = f"{re.split('[:= ]', next(above, ''))[0]}: {text}"
        found.append(text)
    return found


def _guideline_references(project: Project, prompt: str) -> Iterator[str]:
    """For each list that the prompt copies from a guideline file, suggest a `rules:` reference in its place."""
    for copy in copies_in(project).current(prompt):
        if copy.is_literal:
            source, first = copy.checklist.source, copy.checklist.points[0]
            titles = [heading.title for heading in commonmark.headings(source.lines) if heading.start < first.line]
            reference = "#".join([source.path, *titles[-1:]])
            state = "a copy" if copies_in(project).is_faithful(prompt, copy) else "a modified copy"
            yield f'its prompt contains {state} of guidelines: replace it with `rules: ["{reference}"]`'
