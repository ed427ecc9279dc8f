"""Merge twins (one role's files for different clients) into one role of a spec, with a note for each choice."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.findings import clip
from rolegen.core.source import Excerpt, Source
from rolegen.importer.permissions import infer_permissions
from rolegen.lint.drift.copies import copies_in
from rolegen.project import marker
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose import commonmark, links, markdown
from rolegen.prose.role_kind import has_verdict_format
from rolegen.spec.values import one_line

_MAX_COMMENT_LINES = 10


@dataclass
class Draft:
    """A role that is about to be added to the spec."""

    twins: list[RoleFile]
    """The files that it is imported from, one for each client."""
    keys: dict[str, Any] = field(default_factory=dict)
    """Its keys in the spec."""
    notes: list[str] = field(default_factory=list)
    """The advice to print for the user."""
    choices: list[str] = field(default_factory=list)
    """The messages about what will differ from the hand-written files after a render."""
    comments: list[str] = field(default_factory=list)
    """The lines to write above the role in the spec."""

    @property
    def name(self) -> str:
        return self.twins[0].name


def _folder(file: RoleFile) -> str:
    return posixpath.dirname(file.source.path)


def output_folder(file: RoleFile) -> str:
    """Return the folder to render the role to: its client's, or its present one if that is outside the client's."""
    client = CLIENTS[file.client]
    if any(file.source.path.startswith(f"{folder}/") for folder in client.layout.agents_dirs):
        return client.layout.agents_dir
    return _folder(file) or "."


def merge(project: Project, twins: list[RoleFile], prefer: str | None) -> Draft:
    """Return one role made from its twins. Where they differ, the text is from the `prefer` client, or the first."""
    lead = next((twin for twin in twins if twin.client == prefer), twins[0])
    permissions = infer_permissions(twins)
    prompt = markdown.trim_blank_lines(lead.prompt.text)
    draft = Draft(twins)
    keys = draft.keys
    if verifies := is_verifier(lead):
        keys["kind"] = "verifier"
    descriptions = [twin.description for twin in (lead, *twins) if twin.description]
    keys["description"] = one_line(descriptions[0] if descriptions else "")
    keys["write"] = permissions.write
    default_shell = permissions.write != "none"
    if permissions.shell != default_shell:
        keys["shell"] = permissions.shell
    if verifies:
        keys["verdict"] = "none"
        kept = "its prompt's own verdict format is kept" if has_verdict_format(prompt) else "no verdict format is added"
        draft.notes.append(f"{kept}; remove `verdict: none` to get rolegen's, with receipts and `gate check`")
    keys["targets"] = [twin.client for twin in twins]
    if verifies and {file.client for file in project.files} - set(keys["targets"]):
        draft.notes.append("not every client here has this verifier; remove its `targets` to give it to them all")
    if models := _pop_models(permissions.client_keys):
        keys["model"] = models
    keys.update({client: own for client, own in permissions.client_keys.items() if own})
    if links.has_relative_links(prompt, project.workspace, _folder(lead)):
        keys["links_from"] = _folder(lead) or "."
    keys["prompt"] = prompt
    if permissions.warning:
        draft.choices.append(permissions.warning)
    elif permissions.write == "undecided":
        draft.notes.append("its files do not say where it may write: replace `write: undecided` with those paths")
    _record_differences(project, draft, lead)
    _suggest_guideline_references(project, draft, prompt)
    for twin in twins:
        draft.comments += [line for line in comments_of(twin.source) if line not in draft.comments]
    return draft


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


def _pop_models(client_keys: dict[str, dict[str, Any]]) -> dict[str, str]:
    """Remove `model` from each client's keys, and return the models other than `inherit`, by client."""
    models = {}
    for client, keys in client_keys.items():
        if isinstance(keys.get("model"), str):
            model = keys.pop("model")
            if model != "inherit":
                models[client] = model
    return models


def _record_differences(project: Project, draft: Draft, lead: RoleFile) -> None:
    """Keep each description and prompt that differs from those of `lead`, the twin whose text was chosen."""
    lead_title = CLIENTS[lead.client].title
    for twin in draft.twins:
        title = CLIENTS[twin.client].title
        if twin.description and one_line(twin.description) != draft.keys["description"]:
            draft.comments.append(f"{title}'s description was: {one_line(twin.description)}")
            hint = f"`import --prefer {twin.client}` uses it"
            draft.choices.append(f"used {lead_title}'s description; {title}'s is kept as a comment ({hint})")
        prompt = links.rebase(twin.prompt.text, project.workspace, _folder(twin), _folder(lead))
        if prompt.split() != lead.prompt.text.split():
            draft.comments += _unused_prompt_comment(project, twin, prompt, lead.prompt)
            hint = f"`import --prefer {twin.client}` uses it"
            draft.choices.append(f"used {lead_title}'s prompt; a comment in the spec records {title}'s ({hint})")


def _unused_prompt_comment(project: Project, twin: RoleFile, unused: str, used: Excerpt) -> list[str]:
    """Return a comment with the lines that only the twin's prompt has. If they are many, it says where git has them."""
    title, path = CLIENTS[twin.client].title, twin.source.path
    used_lines = {line.strip() for line in used.lines}
    own_lines = [line for line in unused.split("\n") if line.strip() and line.strip() not in used_lines]
    if not own_lines:
        return [f"{title}'s prompt had only a part of these lines, or had them in another order."]
    if len(own_lines) > _MAX_COMMENT_LINES:
        for commit in project.history.commits_of(path, "-1"):
            if marker.text_of(project.history.file_at(commit, path) or b"") == twin.source.text:
                return [f"{title}'s prompt was different. To see it: git show {commit[:12]}:./{path}"]
    return [f"{title}'s prompt was different. Only it had these lines:", *(f"| {line}" for line in own_lines)]


def _suggest_guideline_references(project: Project, draft: Draft, prompt: str) -> None:
    """For each list that the prompt copies from a guideline file, suggest a `rules:` reference in its place."""
    for copy in copies_in(project).current(prompt):
        if not copy.is_literal:
            continue
        source, first = copy.checklist.source, copy.checklist.points[0]
        titles_above = [heading.title for heading in commonmark.headings(source.lines) if heading.start < first.line]
        reference = "#".join([source.path, *titles_above[-1:]])
        state = "a copy" if copies_in(project).is_faithful(prompt, copy) else "a modified copy"
        draft.notes.append(f'its prompt contains {state} of guidelines: replace it with `rules: ["{reference}"]`')
        draft.comments.append(f'Replace the copied list in the prompt with: rules: ["{reference}"]')
