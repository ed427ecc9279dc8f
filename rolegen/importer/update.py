"""Plan `import --update`: copy hand edits of generated files into the spec, and check that the spec renders them."""

import difflib
import re
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.files import Change
from rolegen.core.findings import Finding, Refusal, Related, refusal
from rolegen.importer import edits
from rolegen.importer.document import NOT_INHERITED, KeyPath
from rolegen.importer.edits import EditedFile, is_equivalent
from rolegen.importer.spec_edit import SpecEdit
from rolegen.project import imported, marker
from rolegen.render.output import RoleOutput
from rolegen.spec.client_text import ALL, clients_by_line
from rolegen.spec.model import Role, Spec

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
        copies = sorted(edits.edited_files(spec, role, record), key=lambda copy: copy.client != prefer)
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
        rendered = edits.spec_values(output, file, unedited=file)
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
