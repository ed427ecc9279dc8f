"""Plan `import --update`: copy hand edits of generated files into the spec."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.files import Change
from rolegen.core.findings import Finding, Refusal, Related, clip, is_newer, newer_release, refusal
from rolegen.core.source import Source
from rolegen.importer.document import NOT_INHERITED, KeyPath
from rolegen.importer.draft import comments_of, description_of
from rolegen.importer.spec_edit import SpecEdit
from rolegen.project import imported, marker
from rolegen.project.imported import Entry
from rolegen.project.layout import role_folder
from rolegen.prose import commonmark, markdown
from rolegen.prose.content import is_same_markdown
from rolegen.render import plan
from rolegen.render.earlier import says_the_same
from rolegen.render.effects import header_keys
from rolegen.render.output import RoleOutput
from rolegen.spec.client_text import ALL, clients_by_line
from rolegen.spec.model import Role, Spec

# Find what was edited by hand in a role's generated files.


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
        if plan.conflict_stamp(source.path, source.text, wanted):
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
        prompt = commonmark.rebase(prompt, output.spec.workspace, role_folder(output.client, role), role.links_from)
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


# Plan `import --update`: copy hand edits of generated files into the spec, and check that the spec renders them.

_TEXT_KEYS = ("description", "prompt")
# The new lines for a range of a prompt's lines: the start, the exclusive end, and the lines.
_Splice = tuple[int, int, tuple[str, ...]]


@dataclass
class UpdatePlan:
    """What `import --update` would do."""

    edit: SpecEdit
    edited: list[EditedFile] = field(default_factory=list)
    """Every generated file that was edited by hand."""
    conflicting: list[EditedFile] = field(default_factory=list)
    """Twins whose edits disagree. If there are any, nothing may be written."""
    entries: dict[str, imported.Entry] = field(default_factory=dict)
    """What to add to the import record for each edited file, by path."""

    def conflict_error(self) -> Refusal:
        """Return the refusal for the conflicting edits, with one finding for each role."""
        findings = []
        for role in dict.fromkeys(copy.role for copy in self.conflicting):
            first, *others = (copy.file.source.place() for copy in self.conflicting if copy.role is role)
            related = tuple(Related(place, "the other copy") for place in others)
            message = f"the copies of `{role.name}` were edited differently, so nothing was changed"
            findings.append(Finding(first, message, "make them agree, or pass --prefer CLIENT", related=related))
        return Refusal(findings)

    @property
    def changes(self) -> list[Change]:
        """The files to write. The first is the import record, which lets `render` overwrite the edited files."""
        record = imported.read_record(self.edit.saved) | self.entries
        return [imported.record_change(self.edit.saved, record), *self.edit.changes] if self.edited else []

    def disagree(self, key: str, first: EditedFile, other: EditedFile, prefer: str | None) -> None:
        """Drop the edit of `key` in `other`. That is a conflict, unless `first` is the file of `prefer`."""
        if first.client != prefer:
            self.conflicting += [copy for copy in (first, other) if copy not in self.conflicting]
        del other.changes[key]
        self.edit.notes.append(f"{other.role.name}: the {key} in {other.file.source.path} was not used")


def plan_update(spec: Spec, prefer: str | None) -> UpdatePlan:
    """Return the plan that copies every hand edit into the spec. Where twins disagree, the `prefer` client wins."""
    update = UpdatePlan(SpecEdit(spec.workspace, spec.source))
    spec, record = update.edit.spec, imported.valid_entries(spec)
    asked: set[tuple[str, str]] = set()
    for role in spec.roles:
        copies = sorted(edited_files(spec, role, record), key=lambda copy: copy.client != prefer)
        update.edited += copies
        values = _description_values(role, copies, prefer, update)
        _set_prompt(role, copies, prefer, update)
        for copy in copies:
            values |= _header_values(spec, copy, values)
            asked |= {(role.name, key if key in _TEXT_KEYS else f"{copy.client}.{key}") for key in copy.changes}
            if copy.changes:
                update.edit.notes.append(f"{role.name}: took {', '.join(copy.changes)} from {copy.file.source.path}")
        update.edit.set_on_role(role, values, [line for copy in copies for line in copy.comments])
    if not update.conflicting:
        _check_edits_are_rendered(update)
        update.edit.check(lambda role, client, key: (role, key) in asked)
    return update


def _description_values(
    role: Role, copies: list[EditedFile], prefer: str | None, update: UpdatePlan
) -> dict[KeyPath, Any]:
    """Return the edited descriptions. An edit is for every client that shares that description."""
    first_edit: dict[KeyPath, EditedFile] = {}
    for copy in (copy for copy in copies if "description" in copy.changes):
        is_own = "description" in role.extras.get(copy.client, ())
        first = first_edit.setdefault((copy.client, "description") if is_own else ("description",), copy)
        if not is_equivalent("description", first.changes["description"], copy.changes["description"]):
            update.disagree("description", first, copy, prefer)
    return {key_path: copy.changes["description"] for key_path, copy in first_edit.items()}


def _set_prompt(role: Role, copies: list[EditedFile], prefer: str | None, update: UpdatePlan) -> None:
    """Make the edits of the prompt. An edit is for every client that gets the edited lines."""
    taken: dict[_Splice, EditedFile] = {}
    for copy in (copy for copy in copies if "prompt" in copy.changes):
        splices = _splices(copy)
        rival = next((taken[one] for one in taken for other in splices if _clash(one, other)), None)
        if rival is None:
            taken |= dict.fromkeys(splices, copy)
        elif not is_equivalent("prompt", rival.changes["prompt"], copy.changes["prompt"]):
            update.disagree("prompt", rival, copy, prefer)
    lines = list(role.prompt.lines)
    for start, end, new in sorted(taken, reverse=True):
        lines[start:end] = new
    if taken:
        update.edit.set_prompt(role, "\n".join(lines).strip("\n"))


def _clash(one: _Splice, other: _Splice) -> bool:
    return one != other and (one[0] == other[0] or (one[0] < other[1] and other[0] < one[1]))


def _splices(copy: EditedFile) -> list[_Splice]:
    """Return the changes to the role's prompt, as it is written in the spec, that give the edited file's prompt."""
    whole, own = copy.role.prompt, copy.role.prompts[copy.client]
    clients, new = clients_by_line(whole), copy.changes["prompt"].split("\n")
    indexes = own.indexes or range(len(own.lines))
    found: list[_Splice] = []
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, own.lines, new).get_opcodes():
        old, lines = indexes[start:end], tuple(new[new_start:new_end])
        if tag == "insert":  # Next to a shared line, a new line is shared too.
            before, after = indexes[max(start - 1, 0)], indexes[min(start, len(indexes) - 1)]
            is_below = start == len(indexes) or (start > 0 and (clients[before] == ALL or clients[after] != ALL))
            position = before + 1 if is_below else after
            found.append((position, position, lines))
        elif tag != "equal" and old[-1] - old[0] < len(old):
            found.append((old[0], old[-1] + 1, lines))
        elif tag != "equal" and len(lines) in (0, len(old)):
            found += [(index, index + 1, lines[number : number + 1]) for number, index in enumerate(old)]
        elif tag != "equal":
            message = "this edit changes both shared lines and lines that are only for this client"
            hint = f"make it in {whole.place(old[0]).path}, then render with --force"
            raise refusal(message, hint, copy.file.prompt.place(new_start))
    return found


def _header_values(spec: Spec, copy: EditedFile, earlier: dict[KeyPath, Any]) -> dict[KeyPath, Any]:
    """Return the values for the edited header keys, which are for that client alone. None removes a key."""
    role, client = copy.role, copy.client
    own = role.extras.get(client, {})
    values: dict[KeyPath, Any] = {}
    for key, value in copy.changes.items():
        if key in _TEXT_KEYS:
            continue
        if key == "model" and key not in own and (client in role.models or client not in role.as_written):
            # `model` may be the name of a tier, so it is replaced by a map with the model of every client.
            values |= {("model", name): model for name, model in role.models.items() if ("model", name) not in earlier}
            values["model", client] = value or "inherit"
        elif value is None and _is_inherited(spec, role, client, key):
            values[client, key] = NOT_INHERITED
        elif value is not None or key in own:
            values[client, key] = value
    return values


def _is_inherited(spec: Spec, role: Role, client: str, key: str) -> bool:
    parent = role.node.get("extends")
    parents = [other.extras for other in spec.roles if parent and other.name == parent.text]
    return any(key in keys.get(client, ()) for keys in (spec.defaults, *parents))


def _check_edits_are_rendered(update: UpdatePlan) -> None:
    """Raise `Refusal` unless the updated spec is valid and renders every edit, so that no edit is silently lost."""
    spec = update.edit.apply()
    for problem in spec.problems:
        copy = next((copy for copy in update.edited if copy.role.name == problem.role), update.edited[0])
        raise refusal(f"the spec cannot represent this edit: {problem.message}", problem.help, copy.file.source.place())
    roles = {role.name: role for role in spec.roles}
    for copy in update.edited:
        output = RoleOutput(spec, roles[copy.role.name], CLIENTS[copy.client])
        text = output.render()
        update.entries[copy.file.source.path] = _record_entry(copy, text, output.role)
        file = output.parse(text)
        rendered = spec_values(output, file, unedited=file)
        for key, value in copy.changes.items():
            # A removed model is rendered as `inherit`, and a prompt may also get the edits of its twins.
            if key == "prompt" or (key == "model" and value is None):
                continue
            is_same_list = key != "description" and _has_same_items(rendered.get(key), value)
            if not is_same_list and not is_equivalent(key, rendered.get(key), value):
                hint = "it follows from `write`, `shell` or an inherited key: change that, then render with --force"
                raise refusal(f"the spec cannot represent this edit of `{key}`", hint, copy.file.place(key))


def _record_entry(copy: EditedFile, rendered: str, role: Role) -> imported.Entry:
    """Return the entry with which `render` checks that the spec still has the edit. `role` is the updated role."""
    text = copy.file.source.text
    before, wanted, edited, after = map(imported.fingerprints, (copy.original, copy.wanted, text, rendered))
    # A line that changed in the spec, and not in the file, is no part of the edit.
    added = (after - before) - (wanted - edited) - {marker.digest(rendered)}
    removed = (before - after) - (edited - wanted)
    added |= {marker.digest(f"# {line}") for line in copy.comments} & imported.fingerprints(role.source.text)
    return imported.Entry(role.name, copy.client, marker.digest(text), tuple(sorted(added)), tuple(sorted(removed)))


def _has_same_items(one: Any, other: Any) -> bool:
    """Return whether two values list the same names in any order or form, as "Read, Bash" and ["Bash", "Read"] do."""
    return bool(one and other) and set(re.findall(r"[\w*-]+", str(one))) == set(re.findall(r"[\w*-]+", str(other)))
