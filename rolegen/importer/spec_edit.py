"""Plan changes to a spec and its files, and check that they change no role in a way that was not asked for."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from rolegen.clients import CLIENTS
from rolegen.core.files import Change, real_path
from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace
from rolegen.core.yamltree import parse_yaml
from rolegen.importer.document import KeyPath, with_values
from rolegen.project.specs import check_client_keys
from rolegen.prose.markdown import header_end
from rolegen.render.effects import differences
from rolegen.spec.client_text import has_client_text
from rolegen.spec.load import parse_spec
from rolegen.spec.model import MARKDOWN_SUFFIXES, SHARED_FOLDER, Role, Spec


class SpecEdit:
    """Changes that are collected with the `set` methods, and made on unsaved text by `apply`. It never writes."""

    def __init__(self, saved: Workspace, source: Source) -> None:
        """`source` is the spec's file, or the text to start one with."""
        self.saved = saved
        self.notes: list[str] = []
        self._path = source.path
        self._texts = {} if saved.exists(source.path) else {source.path: source.text}
        self._values: dict[str, dict[KeyPath, Any]] = {}
        self._comments: dict[str, dict[KeyPath, list[str]]] = {}
        self.spec = self._before = self._read()
        """The spec as of the last `apply`. It may have problems."""

    def _read(self) -> Spec:
        workspace = self.saved.with_unsaved(Source(path, text) for path, text in self._texts.items())
        return check_client_keys(parse_spec(workspace, workspace.read(self._path, MAX_BYTES)))

    def set(self, values: dict[KeyPath, Any], comments: dict[KeyPath, list[str]] | None = None) -> None:
        """Set values in the spec's own file."""
        self._values.setdefault(self._path, {}).update(values)
        self._comments.setdefault(self._path, {}).update(comments or {})

    def set_text(self, path: str, text: str) -> None:
        self._texts[path] = text

    def _definition_of(self, role: Role) -> tuple[Source, KeyPath]:
        """Return the file and the key path to write the role's keys to. A shared role is extended in the spec."""
        if role.source is self.spec.source or role.source.path.startswith(f"{SHARED_FOLDER}/"):
            return self.spec.source, ("roles", role.name)
        return role.source, ()

    def set_on_role(self, role: Role, values: dict[KeyPath, Any], comments: Sequence[str] = ()) -> None:
        source, start = self._definition_of(role)
        comments = [line for line in dict.fromkeys(comments) if f"# {line}" not in source.text]
        if values or comments:
            values = values if source is role.source else {("extends",): role.name} | values
            self._values.setdefault(source.path, {}).update({start + path: value for path, value in values.items()})
            self._comments.setdefault(source.path, {}).setdefault(start, []).extend(comments)

    def set_prompt(self, role: Role, text: str) -> None:
        """Make `text` the role's prompt. Its unedited parts stay as they are, and so do files that other roles use."""
        source, key_path = self._definition_of(role)
        if source.path.endswith(MARKDOWN_SUFFIXES) and role.prompt.source is source and not role.prompt.parts:
            self._replace_from(source, role.prompt.first_line, text)
            return
        keys = parse_yaml(_split(source.path, source.text)[0]).plain()
        for key in key_path:
            keys = (keys or {}).get(key) or {}
        written = {"file": keys["prompt_file"]} if "prompt_file" in keys else keys.get("prompt", {"inherit": "prompt"})
        entries = written if isinstance(written, list) else [written]
        parts = role.prompt.parts or (role.prompt,)
        if len(entries) != len(parts):  # One `inherit` entry can produce several parts. Treat the prompt as one part.
            parts, entries = (role.prompt,), entries if len(entries) == 1 else [role.prompt.text]

        # Narrow `text` and `parts[start:end]` down to the edited parts.
        start, end = 0, len(parts)
        if len(parts) > 1 or entries[0] == {"inherit": "prompt"}:
            while start < end and f"{text}\n".startswith(f"{parts[start].text}\n"):
                text = text.removeprefix(parts[start].text).lstrip("\n")
                start += 1
            while start < end and f"\n{text}".endswith(f"\n{parts[end - 1].text}"):
                text = text.removesuffix(parts[end - 1].text).rstrip("\n")
                end -= 1
        if text and end - start == 1 and isinstance(entries[start], dict) and "file" in entries[start]:
            file = parts[start].source
            if sum(file in other.prompt.sources for other in self.spec.roles) == 1:
                self._replace_from(file, parts[start].first_line, text)
                return
            self.notes.append(f"{role.name}: other roles use {file.path} too, so it now has its own copy of that text")
        entries[start:end] = [f"{text}\n"] if text else []
        is_one_text = len(entries) == 1 and isinstance(entries[0], str)
        self.set_on_role(role, {("prompt_file",): None, ("prompt",): entries[0] if is_one_text else entries})

    def _replace_from(self, file: Source, line: int, text: str) -> None:
        self._texts[file.path] = "\n".join([*file.lines[: line - 1], text, ""])

    def apply(self) -> Spec:
        """Make the collected changes, and return the resulting spec."""
        for path, values in self._values.items():
            text = self._texts[path] if path in self._texts else self.saved.read(path, MAX_BYTES).text
            keys, rest = _split(path, text)
            self._texts[path] = with_values(keys, values, self._comments.get(path)) + rest
        self._values, self._comments = {}, {}
        self.spec = self._read()
        return self.spec

    def start_over(self) -> Spec:
        """Take the changes so far as checked, and return the spec. Raises `Refusal` if it has problems."""
        if self.spec.problems:
            raise Refusal(self.spec.problems, self.spec.root)
        self._before = self.spec
        return self.spec

    def check(self, is_asked_for: Callable[[str, str, str], bool]) -> None:
        """Raise `Refusal` unless each change to a role was asked for. The test gets the role's name, client and key."""
        for role, client, key in differences(self._before, self.spec):
            if not is_asked_for(role.name, client, key):
                message = f"this would also change `{key}` of `{role.name}`, which inherits it, so nothing was changed"
                raise refusal(message, "make the change in the spec yourself, then render with --force", role.place())

    @property
    def changes(self) -> list[Change]:
        """The files to write. The spec is last."""
        found = []
        for path in sorted(self._texts, key=lambda path: path == self._path):
            old = self.saved.read(path, MAX_BYTES) if self.saved.exists(path) else Source(path, "")
            if self._texts[path] != old.text:
                real = real_path(self.saved, path)
                found.append(Change(real, self.saved.try_bytes(real), old.saved_as(self._texts[path])))
        return found


def _split(path: str, text: str) -> tuple[str, str]:
    """Return the part of a file that is YAML, and the rest."""
    if not path.endswith(MARKDOWN_SUFFIXES):
        return text, ""
    lines = text.split("\n")
    closing = header_end(lines) - 1
    return "\n".join([*lines[:closing], ""]), "\n".join(lines[closing:])


# Plan `import --prefer CLIENT` for the roles that are in the spec already: give every client that one's text.


def plan_merge(spec: Spec, roles: Iterable[Role], client: str) -> SpecEdit:
    edit = SpecEdit(spec.workspace, spec.source)
    wanted = {role.name for role in roles if client in role.targets}
    for role in (role for role in edit.spec.roles if role.name in wanted):
        parts = []
        if with_own := [name for name, keys in role.extras.items() if "description" in keys]:
            description = role.extras.get(client, {}).get("description")
            edit.set_on_role(role, {("description",): description} if description else {})
            for name in with_own:
                is_only_key = len(role.node.members_of(name)) == 1
                edit.set_on_role(role, {(name,) if is_only_key else (name, "description"): None})
            parts.append("description")
        if has_client_text(role.prompt.text):
            edit.set_prompt(role, role.prompts[client].text)
            parts.append("prompt")
        if parts:
            edit.notes.append(f"{role.name}: every client now gets {CLIENTS[client].title}'s {' and '.join(parts)}")
    if edit.apply().problems:
        raise Refusal(edit.spec.problems)
    edit.check(lambda role, _, key: role in wanted and key in ("description", "prompt"))
    return edit
