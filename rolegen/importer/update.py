"""`import --update`: write hand edits into the spec, and check that it then renders them."""

import re
from dataclasses import dataclass, field
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Refusal, Related, refusal
from rolegen.core.source import Source
from rolegen.core.yamltree import parse_yaml
from rolegen.importer import document, edits
from rolegen.importer.edits import COMMON, Edited, same
from rolegen.project import imported, marker
from rolegen.project.specs import check_extras
from rolegen.render.roles import rendered
from rolegen.spec import shared
from rolegen.spec.load import parse_spec
from rolegen.spec.model import Role, Spec

Trail = tuple[str, ...]


@dataclass
class Update:
    """`texts` holds the new text of each file of the spec. `disputed` are copies that were edited differently."""

    edited: list[Edited] = field(default_factory=list)
    texts: dict[Source, str] = field(default_factory=dict)
    disputed: list[Edited] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def refusal(self) -> Refusal:
        findings = []
        for role in dict.fromkeys(copy.role for copy in self.disputed):
            first, *others = (copy.file.source.place() for copy in self.disputed if copy.role is role)
            related = tuple(Related(place, "the other copy") for place in others)
            message = f"the copies of `{role.name}` were edited differently, so nothing was changed"
            findings.append(Finding(first, message, "make them agree, or pass --prefer CLIENT", related=related))
        return Refusal(findings)

    def changes(self, spec: Spec) -> list[Change]:
        """With the record that lets the next render take the edited files over."""
        if not self.edited:
            return []
        record = imported.read_record(spec.workspace)
        for role, file, *_ in self.edited:
            record[file.source.path] = imported.Entry(role.name, file.client, marker.digest(file.source.text))
        written = [
            Change(real_path(spec.workspace, source.path), source.encode(source.raw), source.saved_as(text))
            for source, text in self.texts.items()
        ]
        return [*written, imported.record_change(spec.workspace, record)]


def plan_update(spec: Spec, prefer: str | None) -> Update:
    update = Update()
    adopted = {path: entry.digest for path, entry in imported.held(spec).items()}
    settings: dict[Source, dict[Trail, Any]] = {}
    for role in spec.roles:
        copies = sorted(edits.edited_files(spec, role, adopted), key=lambda copy: copy.file.client != prefer)
        for key in COMMON:
            rivals = [copy for copy in copies if key in copy.changes]
            losers = [copy for copy in rivals if not same(copy.changes[key], rivals[0].changes[key])]
            if losers and rivals[0].file.client != prefer:
                update.disputed += [copy for copy in rivals if copy not in update.disputed]
            for copy in losers:
                del copy.changes[key]
                update.notes.append(f"{role.name}: the {key} in {copy.file.source.path} was not taken")
        update.edited += copies
        if values := _values(spec, role, copies, update):
            source, trail = _home(spec, role)
            if source is not role.source:
                values = {("extends",): role.name} | values
            settings.setdefault(source, {}).update({(*trail, *keys): value for keys, value in values.items()})
    if not update.disputed:
        update.texts |= {source: document.with_values(source.text, values) for source, values in settings.items()}
        _try_out(spec, update)
    return update


def _home(spec: Spec, role: Role) -> tuple[Source, Trail]:
    """Where the role's own keys are written. A shared role is extended here, since its copy is not ours to edit."""
    if role.source is spec.source or role.source.path.startswith(f"{shared.FOLDER}/"):
        return spec.source, ("roles", role.name)
    return role.source, ()


def _values(spec: Spec, role: Role, copies: list[Edited], update: Update) -> dict[Trail, Any]:
    values: dict[Trail, Any] = {}
    for copy in copies:
        client = copy.file.client
        if copy.changes:
            update.notes.append(f"{role.name}: took {', '.join(copy.changes)} from {copy.file.source.path}")
        for key, value in copy.changes.items():
            if key == "prompt":
                values |= _prompt(spec, role, value, update)
            elif key == "description":
                values[key,] = value
            elif key == "model" and key not in role.extras.get(client, {}):
                # A tier's name gives way to the whole map.
                values = {("model", name): model for name, model in role.models.items()} | values
                values["model", client] = value or "inherit"
            elif value is not None or key in role.extras.get(client, {}):
                values[client, key] = value
    return values


def _prompt(spec: Spec, role: Role, text: str, update: Update) -> dict[Trail, Any]:
    """What other roles use too is never changed. The parts that were not edited stay as they are written."""
    source, trail = _home(spec, role)
    own = parse_yaml(source.text).plain()
    for key in trail:
        own = (own.get(key) or {}) if own else {}
    parts = role.prompt.parts or (role.prompt,)
    written = [{"file": own["prompt_file"]}] if "prompt_file" in own else own.get("prompt", {"inherit": "prompt"})
    written = written if isinstance(written, list) else [written]
    if len(written) != len(parts):  # several parts are inherited as one
        parts, written = (role.prompt,), written if len(written) == 1 else [role.prompt.text]
    first, last = 0, len(parts)
    if len(parts) > 1 or written[0] == {"inherit": "prompt"}:
        while first < last and f"{text}\n".startswith(f"{parts[first].text}\n"):
            text, first = text.removeprefix(parts[first].text).lstrip("\n"), first + 1
        while first < last and f"\n{text}".endswith(f"\n{parts[last - 1].text}"):
            text, last = text.removesuffix(parts[last - 1].text).rstrip("\n"), last - 1
    if last - first == 1 and isinstance(written[first], dict) and "file" in written[first] and text:
        file = parts[first].source
        if sum(file in other.prompt.sources for other in spec.roles) == 1:
            update.texts[file] = "\n".join([*file.lines[: parts[first].first_line - 1], text, ""])
            return {}
        update.notes.append(f"{role.name}: other roles use {file.path} too, so it now has its own copy of that text")
    kept = [part.rstrip("\n") if isinstance(part, str) else part for part in written]
    kept[first:last] = [text] if text else []
    return {("prompt_file",): None, ("prompt",): kept[0] if len(kept) == 1 and isinstance(kept[0], str) else kept}


def _try_out(spec: Spec, update: Update) -> None:
    """No edit is dropped in silence: the new spec must render each one."""
    unsaved = [Source(source.path, text) for source, text in update.texts.items()]
    top = next((source for source in unsaved if source.path == spec.source.path), spec.source)
    new = check_extras(parse_spec(spec.workspace.with_unsaved(unsaved), top))
    roles = {role.name: role for role in new.roles}
    for problem in new.problems:
        copy = next((copy for copy in update.edited if copy.role.name == problem.role), update.edited[0])
        raise refusal(f"the spec cannot take this edit: {problem.message}", problem.help, copy.file.source.place())
    for old, file, changes, _ in update.edited:
        role = roles[old.name]
        ((path, text),) = rendered(new, role, [CLIENTS[file.client]], new.verdict_files)
        again = edits.read(new, role, file.client, Source(path, text))
        now = edits.values(new, role, again, again)
        for key, value in changes.items():
            if (
                not same(now.get(key), value)
                and (key, value) != ("model", None)
                and not _lists_alike(now.get(key), value)
            ):
                hint = "it follows from `write`, `shell` or an inherited key: change that, then render with --force"
                raise refusal(f"the spec cannot take this edit of `{key}`", hint, file.place(key))


def _lists_alike(one: Any, other: Any) -> bool:
    """A list of tools may be written as a list or as text, in any order."""
    return bool(one and other) and set(re.findall(r"[\w*-]+", str(one))) == set(re.findall(r"[\w*-]+", str(other)))
