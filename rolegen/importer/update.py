"""Plan `import --update`: copy hand edits of generated files into the spec, and check that the spec renders them."""

import re
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Refusal, Related, refusal
from rolegen.core.source import Source
from rolegen.core.yamltree import parse_yaml
from rolegen.importer import document, edits
from rolegen.importer.edits import COMMON_KEYS, EditedFile, is_equivalent
from rolegen.project import imported, marker
from rolegen.project.specs import check_client_keys
from rolegen.render.output import RoleOutput
from rolegen.spec import shared
from rolegen.spec.load import parse_spec
from rolegen.spec.model import Role, Spec

# The keys that lead to a value in a YAML document, such as ("roles", "verifier", "write").
KeyPath = tuple[str, ...]


@dataclass
class UpdatePlan:
    """What `import --update` would do."""

    edited: list[EditedFile] = field(default_factory=list)
    """Every generated file that was edited by hand."""
    texts: dict[Source, str] = field(default_factory=dict)
    """The new text of each file that changes: the spec, the files that it includes, and prompt files."""
    conflicting: list[EditedFile] = field(default_factory=list)
    """Twins whose edits disagree. If there are any, nothing may be written."""
    entries: dict[str, imported.Entry] = field(default_factory=dict)
    """What to add to the import record for each edited file, by path."""
    notes: list[str] = field(default_factory=list)
    """The messages to print for the user."""

    def conflict_error(self) -> Refusal:
        """Return the refusal for the conflicting edits, with one finding for each role."""
        findings = []
        for role in dict.fromkeys(copy.role for copy in self.conflicting):
            first, *others = (copy.file.source.place() for copy in self.conflicting if copy.role is role)
            related = tuple(Related(place, "the other copy") for place in others)
            message = f"the copies of `{role.name}` were edited differently, so nothing was changed"
            findings.append(Finding(first, message, "make them agree, or pass --prefer CLIENT", related=related))
        return Refusal(findings)

    def changes(self, spec: Spec) -> list[Change]:
        """Return the files to write. The first is the import record, which lets `render` overwrite the edited files."""
        if not self.edited:
            return []
        record = imported.read_record(spec.workspace) | self.entries
        spec_changes = [
            Change(real_path(spec.workspace, source.path), source.encode(source.raw), source.saved_as(text))
            for source, text in self.texts.items()
        ]
        return [imported.record_change(spec.workspace, record), *spec_changes]


def plan_update(spec: Spec, prefer: str | None) -> UpdatePlan:
    """Return the plan that copies every hand edit into the spec. Where twins disagree, the `prefer` client wins."""
    update = UpdatePlan()
    record = imported.valid_entries(spec)
    values_by_file: dict[Source, dict[KeyPath, Any]] = {}
    comments_by_file: dict[Source, dict[KeyPath, list[str]]] = {}
    for role in spec.roles:
        copies = list(edits.edited_files(spec, role, record))
        copies.sort(key=lambda copy: copy.file.client != prefer)  # the preferred client first
        for key in COMMON_KEYS:
            _keep_first_edit(key, copies, prefer, update)
        update.edited += copies
        values = _new_values(spec, role, copies, update)
        source, role_path = _definition_of(spec, role)
        comments = [line for copy in copies for line in copy.comments if f"# {line}" not in source.text]
        if values or comments:
            if source is not role.source:
                values = {("extends",): role.name} | values
            values_by_file.setdefault(source, {}).update({role_path + path: value for path, value in values.items()})
            comments_by_file.setdefault(source, {})[role_path] = list(dict.fromkeys(comments))
    if not update.conflicting:
        for source, values in values_by_file.items():
            update.texts[source] = document.with_values(source.text, values, comments_by_file[source])
        _check_edits_are_rendered(spec, update)
    return update


def _keep_first_edit(key: str, copies: list[EditedFile], prefer: str | None, update: UpdatePlan) -> None:
    """Drop each edit of `key` that differs from the first. That is a conflict, unless the first is `prefer`'s."""
    with_edit = [copy for copy in copies if key in copy.changes]
    if not with_edit:
        return
    first = with_edit[0]
    differing = [copy for copy in with_edit if not is_equivalent(key, copy.changes[key], first.changes[key])]
    if differing and first.file.client != prefer:
        update.conflicting += [copy for copy in with_edit if copy not in update.conflicting]
    for copy in differing:
        del copy.changes[key]
        update.notes.append(f"{copy.role.name}: the {key} in {copy.file.source.path} was not used")


def _definition_of(spec: Spec, role: Role) -> tuple[Source, KeyPath]:
    """Return the file and the key path to write the role's keys to.

    The local copy of a shared role must not be edited, so such a role is extended in the spec.
    """
    if role.source is spec.source or role.source.path.startswith(f"{shared.FOLDER}/"):
        return spec.source, ("roles", role.name)
    return role.source, ()


def _new_values(spec: Spec, role: Role, copies: list[EditedFile], update: UpdatePlan) -> dict[KeyPath, Any]:
    """Return the values to set for one role, by key path inside the role. None removes a key."""
    values: dict[KeyPath, Any] = {}
    for copy in copies:
        client = copy.file.client
        client_keys = role.extras.get(client, {})
        if copy.changes:
            update.notes.append(f"{role.name}: took {', '.join(copy.changes)} from {copy.file.source.path}")
        for key, value in copy.changes.items():
            if key == "prompt":
                values |= _prompt_values(spec, role, value, update)
            elif key == "description":
                values[(key,)] = value
            elif key == "model" and key not in client_keys:
                # `model` may be the name of a tier, so it is replaced by a map with the model of every client.
                values = {("model", name): model for name, model in role.models.items()} | values
                values["model", client] = value or "inherit"
            elif value is None and key in spec.defaults.get(client, {}):
                values[client, key] = document.NOT_INHERITED
            elif value is not None or key in client_keys:
                values[client, key] = value
    return values


def _prompt_entries(spec: Spec, role: Role) -> list[Any]:
    """Return the role's prompt as the spec writes it: a list of texts, `{file: …}` and `{inherit: prompt}`."""
    source, role_path = _definition_of(spec, role)
    keys = parse_yaml(source.text).plain()
    for key in role_path:
        keys = (keys.get(key) or {}) if keys else {}
    if "prompt_file" in keys:
        return [{"file": keys["prompt_file"]}]
    prompt = keys.get("prompt", {"inherit": "prompt"})
    return prompt if isinstance(prompt, list) else [prompt]


def _prompt_values(spec: Spec, role: Role, text: str, update: UpdatePlan) -> dict[KeyPath, Any]:
    """Return the values that make `text` the role's prompt.

    The unedited parts at the start and the end of the prompt stay as they are written. If the edit is in a prompt
    file that no other role uses, that file's new text goes into `update.texts`, and no values are returned.
    """
    entries = _prompt_entries(spec, role)
    parts = role.prompt.parts or (role.prompt,)
    if len(entries) != len(parts):  # One `inherit` entry can produce several parts. Treat the prompt as one part.
        parts = (role.prompt,)
        if len(entries) != 1:
            entries = [role.prompt.text]

    # Narrow `text` and `parts[start:end]` down to the edited parts.
    start, end = 0, len(parts)
    if len(parts) > 1 or entries[0] == {"inherit": "prompt"}:
        while start < end and f"{text}\n".startswith(f"{parts[start].text}\n"):
            text = text.removeprefix(parts[start].text).lstrip("\n")
            start += 1
        while start < end and f"\n{text}".endswith(f"\n{parts[end - 1].text}"):
            text = text.removesuffix(parts[end - 1].text).rstrip("\n")
            end -= 1

    is_one_file = end - start == 1 and isinstance(entries[start], dict) and "file" in entries[start]
    if is_one_file and text:
        file = parts[start].source
        roles_using_file = sum(file in other.prompt.sources for other in spec.roles)
        if roles_using_file == 1:
            header = file.lines[: parts[start].first_line - 1]
            update.texts[file] = "\n".join([*header, text, ""])
            return {}
        update.notes.append(f"{role.name}: other roles use {file.path} too, so it now has its own copy of that text")

    new_entries = [entry.rstrip("\n") if isinstance(entry, str) else entry for entry in entries]
    new_entries[start:end] = [text] if text else []
    is_one_text = len(new_entries) == 1 and isinstance(new_entries[0], str)
    return {("prompt_file",): None, ("prompt",): new_entries[0] if is_one_text else new_entries}


def _check_edits_are_rendered(spec: Spec, update: UpdatePlan) -> None:
    """Raise `Refusal` unless the updated spec is valid and renders every edit, so that no edit is silently lost."""
    unsaved = [Source(source.path, text) for source, text in update.texts.items()]
    spec_source = next((source for source in unsaved if source.path == spec.source.path), spec.source)
    new_spec = check_client_keys(parse_spec(spec.workspace.with_unsaved(unsaved), spec_source))
    if new_spec.problems:
        problem = new_spec.problems[0]
        copy = next((copy for copy in update.edited if copy.role.name == problem.role), update.edited[0])
        raise refusal(f"the spec cannot represent this edit: {problem.message}", problem.help, copy.file.source.place())
    new_roles = {role.name: role for role in new_spec.roles}
    for copy in update.edited:
        role, client = new_roles[copy.role.name], copy.file.client
        path, text = copy.file.source.path, RoleOutput(new_spec, role, CLIENTS[client]).render()
        update.entries[path] = _record_entry(copy, text, role)
        rendered_file = edits.parse_role_file(new_spec, role, client, Source(path, text))
        rendered = edits.spec_values(new_spec, role, rendered_file, unedited=rendered_file)
        for key, value in copy.changes.items():
            if key == "model" and value is None:  # A removed model is rendered as `inherit`.
                continue
            is_same_list = key not in COMMON_KEYS and _has_same_items(rendered.get(key), value)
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
    return imported.Entry(
        role.name, copy.file.client, marker.digest(text), tuple(sorted(added)), tuple(sorted(removed))
    )


def _has_same_items(one: Any, other: Any) -> bool:
    """Return whether two values list the same names in any order or form, as "Read, Bash" and ["Bash", "Read"] do."""
    return bool(one and other) and set(re.findall(r"[\w*-]+", str(one))) == set(re.findall(r"[\w*-]+", str(other)))
