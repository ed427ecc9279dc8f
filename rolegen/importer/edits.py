"""Find what was edited by hand in a role's generated files."""

import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Refusal, clip, refusal
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import Source
from rolegen.project import conflicts, marker
from rolegen.project.history import History
from rolegen.project.layout import role_folder
from rolegen.prose import links, markdown
from rolegen.render import hooks
from rolegen.render.prompt import full_prompt
from rolegen.render.roles import render_role_file
from rolegen.render.templates import EARLIER_WORDING
from rolegen.spec.model import Role, Spec
from rolegen.spec.values import one_line

# An edit of these keys applies to the role on every client. An edit of any other key applies to one client.
COMMON_KEYS = ("description", "prompt")


class EditedFile(NamedTuple):
    """A generated role file that was edited by hand."""

    role: Role
    file: RoleFile
    changes: dict[str, Any]
    """The new value of each edited key, or None if it was removed. `prompt` excludes the sections that rolegen adds."""
    diff: str
    """The edit, as a unified diff."""


def edited_files(spec: Spec, role: Role, imported_digests: dict[str, str]) -> Iterator[EditedFile]:
    """Yield the role's files that were edited by hand, except those that were already imported as they are."""
    for name in role.targets:
        path, wanted = render_role_file(spec, role, name)
        source = spec.workspace.try_read(path)
        if source is None or imported_digests.get(path) == marker.digest(source.text):
            continue
        if conflicts.sides(source.text):
            hint = "resolve any conflict in the spec, then run `rolegen render`"
            raise refusal("this file contains a merge conflict", hint, source.place())
        stamp = marker.read_stamp(source.text)
        if stamp is None or not stamp.intact:
            yield _compare(spec, role, name, source, wanted)


def is_equivalent(one: Any, other: Any) -> bool:
    """Return whether two values are equal. For text, the changes that a formatter makes are ignored."""
    if isinstance(one, str) and isinstance(other, str):
        return one.split() == other.split() or marker.words_digest(one) == marker.words_digest(other)
    return bool(one == other)


def _text_before_edit(spec: Spec, role: Role, client: str, source: Source, wanted: str) -> str:
    """Return the file as rolegen wrote it. `wanted` is what the spec renders to at present.

    If the spec has changed since the file was written, the text is read from git's HEAD.
    """
    stamp = marker.read_stamp(source.text)
    if stamp is None or stamp.rendered_digest == marker.digest(wanted):
        return wanted
    if is_newer(stamp.release):
        raise newer_release(source.place(), stamp.release)
    # For earlier releases: the file may have been written from this same spec, with their wording.
    _, in_earlier_wording = render_role_file(spec, role, client, EARLIER_WORDING)
    if stamp.rendered_digest == marker.digest(in_earlier_wording):
        return in_earlier_wording
    committed_bytes = History(spec.workspace).file_at("HEAD", source.path) or b""
    committed = marker.read_stamp(marker.text_of(committed_bytes))
    if committed and committed.intact and committed.rendered_digest == stamp.rendered_digest:
        return committed.text
    hint = "make the edit in the spec yourself (`rolegen render --diff` shows both), then render with --force"
    raise refusal("both this file and the spec have changed since the last render", hint, source.place())


def _compare(spec: Spec, role: Role, client: str, source: Source, wanted: str) -> EditedFile:
    """Return what was edited in a file, by comparing it with the text that rolegen wrote.

    Raises `Refusal` if the file does not load, if the role was renamed, or if the spec changed the same key.
    """
    base = _text_before_edit(spec, role, client, source, wanted)
    file = parse_role_file(spec, role, client, source)
    before = parse_role_file(spec, role, client, Source(source.path, base))
    from_spec = parse_role_file(spec, role, client, Source(source.path, wanted))
    if not file.loads:
        raise Refusal([defect for defect in file.defects if defect.rule == rule_ids.UNLOADABLE_ROLE])
    if file.name != before.name:
        raise refusal("a role cannot be renamed in a generated file", "rename it in the spec", file.place("name"))
    edited = spec_values(spec, role, file, unedited=before)
    old = spec_values(spec, role, before, unedited=before)
    current = spec_values(spec, role, from_spec, unedited=from_spec)
    changes = {key: edited.get(key) for key in old | edited if not is_equivalent(old.get(key), edited.get(key))}
    for key, value in changes.items():
        if not is_equivalent(old.get(key), current.get(key)) and not is_equivalent(value, current.get(key)):
            hint = "keep the one that you want in the spec, then render with --force"
            raise refusal(f"`{key}` was changed both here and in the spec", hint, file.place(key))
    stamp = marker.read_stamp(source.text)
    without_marker = stamp.text if stamp else source.text
    diff = list(difflib.unified_diff(base.split("\n"), without_marker.split("\n"), lineterm="", n=1))
    diff[:2] = [f"--- {source.path}"]  # in place of difflib's two header lines
    return EditedFile(role, file, changes, "\n".join(diff))


def parse_role_file(spec: Spec, role: Role, client: str, source: Source) -> RoleFile:
    """Parse one of the role's files. A skill has the same header on every client, so the first client parses it."""
    reader = next(iter(CLIENTS.values())) if role.main else CLIENTS[client]
    file = reader.format.parse(source, Context(spec.lint.known))
    file.client = client
    return file


def spec_values(spec: Spec, role: Role, file: RoleFile, unedited: RoleFile) -> dict[str, Any]:
    """Return a file's description, prompt and client-specific keys, as they would be written in the spec.

    `unedited` is the same file as rolegen wrote it. It shows which lines of the prompt rolegen added.
    """
    client = CLIENTS[file.client]
    keys = {} if role.main else dict(client.format.own_keys(file, "undecided"))
    if "hooks" in keys:
        all_hooks = keys.pop("hooks")
        keys |= hooks.without_guard_entries({"hooks": all_hooks})
    prompt = _user_prompt(spec, role, file, unedited)
    if role.links_from:
        prompt = links.rebase(prompt, spec.workspace, role_folder(client, role), role.links_from)
    return keys | {"description": one_line(file.description), "prompt": prompt}


def _user_prompt(spec: Spec, role: Role, file: RoleFile, unedited: RoleFile) -> str:
    """Return a file's prompt without the sections that rolegen adds.

    Lines that the user wrote inside or after those sections move to the end of the result. Raises `Refusal` if one
    of rolegen's own lines was changed or removed.
    """
    generated = full_prompt(spec, role, spec.verdict_files)[len(role.prompt.text) :]
    first_heading = generated.strip().partition("\n")[0]
    user_lines, section_lines = _split_at(file.prompt.lines, first_heading)
    _, unedited_section_lines = _split_at(unedited.prompt.lines, first_heading)
    expected = [line for line in unedited_section_lines if line.strip()]
    added: list[str] = []
    for line in section_lines:
        if expected and is_equivalent(line, expected[0]):
            expected.pop(0)
        elif line.strip() or (added and added[-1]):  # a blank line is kept only after added text
            added.append(line)
    if expected:
        message = f'a line that rolegen writes was changed or removed: "{clip(expected[0])}"'
        hint = "it comes from `write`, `rules`, `verdict` or `returns`: change that in the spec, and put the line back"
        raise refusal(message, hint, file.prompt.place(min(len(user_lines), len(file.prompt.lines) - 1)))
    parts = [markdown.trim_blank_lines("\n".join(lines)) for lines in (user_lines, added)]
    return "\n\n".join(part for part in parts if part)


def _split_at(lines: list[str], heading: str) -> tuple[list[str], list[str]]:
    """Split the lines before the last occurrence of `heading`. If there is none, the second list is empty."""
    start = max((index for index, line in enumerate(lines) if heading and line.strip() == heading), default=len(lines))
    return lines[:start], lines[start:]
