"""Find what was edited by hand in a role's generated files."""

import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Refusal, clip, refusal
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import Source
from rolegen.importer.draft import comments_of, description_of
from rolegen.project import marker
from rolegen.project.imported import Entry
from rolegen.project.layout import role_folder
from rolegen.prose import links, markdown
from rolegen.prose.content import is_same_markdown
from rolegen.render import merges
from rolegen.render.earlier import says_the_same
from rolegen.render.effects import header_keys
from rolegen.render.output import RoleOutput
from rolegen.spec.model import Role, Spec


class EditedFile(NamedTuple):
    """A generated role file that was edited by hand."""

    role: Role
    client: str
    file: RoleFile
    changes: dict[str, Any]
    """The new value of each edited key, or None if it was removed. `prompt` excludes the sections that rolegen adds."""
    comments: list[str]
    """The comments that were added to its header."""
    original: str
    """The file's text as rolegen wrote it."""
    wanted: str
    """The text that the spec renders before the update."""
    diff: str
    """The edit, as a unified diff."""


def edited_files(spec: Spec, role: Role, record: dict[str, Entry]) -> Iterator[EditedFile]:
    """Yield the role's files that were edited by hand, except those whose edits `record` shows to be in the spec."""
    for name in role.targets:
        output = RoleOutput(spec, role, CLIENTS[name])
        source, wanted = spec.workspace.try_read(output.path), output.render()
        if source is None or (spec.workspace.is_link(source.path) and marker.TEXT not in source.text):
            continue
        if source.path in record and record[source.path].is_in_spec(source.text, wanted, role.source.text):
            continue
        stamp = marker.read_stamp(source.path, source.text)
        if stamp and stamp.intact and not stamp.may_be_edited:
            continue
        if merges.conflict_stamp(source.path, source.text, wanted):
            hint = "resolve any conflict in the spec, then run `rolegen render`"
            raise refusal("this file contains a merge conflict", hint, source.place())
        if stamp and is_newer(stamp.release) and stamp.rendered_digest != marker.digest(wanted):
            raise newer_release(source.place(), stamp.release)
        original = output.original(stamp) if stamp else wanted
        if original is None and stamp and stamp.intact and says_the_same(stamp, output, strictly=True):
            continue
        if original is None:
            hint = "make the edit in the spec yourself (`rolegen render --diff` shows both), then render with --force"
            raise refusal("both this file and the spec have changed since the last render", hint, source.place())
        yield _compare(output, source, original, wanted)


def is_equivalent(key: str, one: Any, other: Any) -> bool:
    """Return whether two values of a key are equal. In a prompt, the changes that a formatter makes are ignored."""
    if key == "prompt" and isinstance(one, str) and isinstance(other, str):
        return is_same_markdown(one, other, strictly=True)
    if key == "description" and isinstance(one, str) and isinstance(other, str):
        return one.split() == other.split()
    return bool(one == other)


def _compare(output: RoleOutput, source: Source, base: str, wanted: str) -> EditedFile:
    """Return what was edited in a file, by comparing it with `base`, the text that rolegen wrote.

    Raises `Refusal` if the file does not load, if the role was renamed, or if the spec changed the same key.
    """
    file, before, from_spec = map(output.parse, (source.text, base, wanted))
    if not file.loads:
        raise Refusal([defect for defect in file.defects if defect.rule == rule_ids.UNLOADABLE_ROLE])
    if file.lost_text:
        raise Refusal([file.lost_text])
    if file.name != before.name:
        raise refusal("a role cannot be renamed in a generated file", "rename it in the spec", file.place("name"))
    edited = spec_values(output, file, unedited=before)
    old = spec_values(output, before, unedited=before)
    current = spec_values(output, from_spec, unedited=from_spec)
    changes = {key: edited.get(key) for key in old | edited if not is_equivalent(key, old.get(key), edited.get(key))}
    for key, value in changes.items():
        if not is_equivalent(key, old.get(key), current.get(key)) and not is_equivalent(key, value, current.get(key)):
            hint = "keep the one that you want in the spec, then render with --force"
            raise refusal(f"`{key}` was changed both here and in the spec", hint, file.place(key))
    stamp = marker.read_stamp(source.path, source.text)
    without_marker = stamp.text if stamp else source.text
    diff = list(difflib.unified_diff(base.split("\n"), without_marker.split("\n"), lineterm="", n=1))
    diff[:2] = [f"--- {source.path}"]  # in place of difflib's two header lines
    return EditedFile(
        output.role, output.client.name, file, changes, comments_of(source), base, wanted, "\n".join(diff)
    )


def spec_values(output: RoleOutput, file: RoleFile, unedited: RoleFile) -> dict[str, Any]:
    """Return a file's description, prompt and client-specific keys, as they would be written in the spec.

    `unedited` is the same file as rolegen wrote it. It shows which lines of the prompt rolegen added.
    """
    role, prompt = output.role, _user_prompt(output, file, unedited)
    if role.links_from:
        prompt = links.rebase(prompt, output.spec.workspace, role_folder(output.client, role), role.links_from)
    return ({} if role.main else header_keys(file)) | {"description": description_of(file), "prompt": prompt}


def _user_prompt(output: RoleOutput, file: RoleFile, unedited: RoleFile) -> str:
    """Return a file's prompt without the sections that rolegen adds.

    Lines that the user wrote inside or after those sections move to the end of the result. Raises `Refusal` if one
    of rolegen's own lines was changed or removed.
    """
    first_heading = output.sections.partition("\n")[0]
    user_lines, section_lines = _split_at(file.prompt.lines, first_heading)
    _, unedited_section_lines = _split_at(unedited.prompt.lines, first_heading)
    if is_same_markdown("\n".join(section_lines), "\n".join(unedited_section_lines)):
        return markdown.trim_blank_lines("\n".join(user_lines))
    expected = [line for line in unedited_section_lines if line.strip()]
    added: list[str] = []
    for line in section_lines:
        if expected and is_same_markdown(line, expected[0]):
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
