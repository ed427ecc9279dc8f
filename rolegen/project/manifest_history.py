"""A project's manifests, such as `package.json`, and the commits that removed something from them."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from rolegen.core.cache import cached
from rolegen.core.findings import Place
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.project.history import WORKING_TREE, Commit
from rolegen.project.manifests import Manifest, is_manifest, package_key, read_manifest
from rolegen.project.model import Project

_MAX_MANIFESTS = 1000
_MAX_CHANGES = 3000
_UNPARSED_MANIFESTS = ("setup.cfg", "setup.py", "Pipfile", "environment.yml", "pnpm-workspace.yaml", ".in")
_WORD = regex(r"[\w@./-]+(?::[\w.-]+)*")
# The first word of a line that gives it a value, as in `"version": "2"`, `version = "2"` or `httpx>=2`.
_KEY = regex(r"""^ *["']?([\w@./:-]+)["']? ?[:=<>~]=? ?["'\d]""", re.MULTILINE)
# The manifests that give a language's version without naming the language.
_IMPLIED_WORDS = {".nvmrc": "node", ".python-version": "python", "requires-python": "python", "java": "java"}


class _Edit(NamedTuple):
    commit: Commit
    path: str
    before: str
    after: str


class Removal(NamedTuple):
    """The commit that removed something from the manifest at `path`."""

    commit: Commit
    path: str
    before: Manifest


@cached
def _manifests_among(paths: tuple[str, ...]) -> list[str]:
    return list(filter(is_manifest, paths))


@cached
def _words_of_removed_lines(edit: _Edit) -> set[str]:
    removed = package_key("\n".join(set(edit.before.split("\n")).difference(edit.after.split("\n"))))
    implied = (word for sign, word in _IMPLIED_WORDS.items() if sign in removed or edit.path.endswith(sign))
    return {*_WORD.findall(removed), *implied}


@cached
def _keys_of_added_lines(edit: _Edit) -> set[str]:
    added = set(edit.after.split("\n")).difference(edit.before.split("\n"))
    return set(_KEY.findall(package_key("\n".join(added))))


class ManifestHistory:
    """The current manifests, and the changes to them that the commit `since` does not contain."""

    def __init__(self, project: Project, since: Commit) -> None:
        self._project, self._since = project, since
        paths = sorted(_manifests_among(project.all_files), key=len)
        if len(paths) > _MAX_MANIFESTS:
            project.skipped.add(f"only {_MAX_MANIFESTS:,} of the {len(paths):,} manifests were read")
        self._unread = set(paths[_MAX_MANIFESTS:])
        self._sources = {path: project.workspace.try_read(path) for path in paths[:_MAX_MANIFESTS]}
        self._unreadable = [
            package_key(source.text)
            for path in project.all_files
            if path.endswith(_UNPARSED_MANIFESTS) and (source := project.workspace.try_read(path))
        ]
        """The text of each manifest that cannot be parsed."""

    @cached_property
    def current(self) -> dict[str, Manifest]:
        """The manifests that can be read, by path."""
        found = {}
        for path, source in self._sources.items():
            if manifest := source and read_manifest(path, source.text):
                found[path] = manifest
            elif self._project.workspace.exists(path):
                self._skip(path)
        return found

    @cached_property
    def packages(self) -> set[str]:
        """The dependencies in all current manifests."""
        return {name for manifest in self.current.values() for name in manifest.packages}

    def _skip(self, path: str) -> None:
        self._project.skipped.add(f"{path} cannot be read, so its scripts and dependencies were not checked")
        self._unread.add(path)
        if source := self._sources.get(path):
            self._unreadable.append(package_key(source.text))

    def may_declare(self, name: str) -> bool:
        """Return whether a manifest that cannot be parsed contains the name. Call it after reading `current`."""
        return any(package_key(name) in text for text in self._unreadable)

    def place_of(self, package: str, path: str) -> Place:
        """Return the place in a manifest where it gives a package's version."""
        source = self._sources[path] or Source(path, "")
        pattern = rf"""(?:^|["'\s]|requires-){re.escape(package)}(?=["']? ?[:=<>~^[]| \d)"""
        found = re.search(pattern, source.text, re.MULTILINE | re.IGNORECASE)
        return source.place_at(found.end() - len(package)) if found else source.place()

    def removal(self, name: str, has_it: Callable[[Manifest], bool], is_version: bool = False) -> Removal | None:
        """Return the latest change to a line with `name`, before which `has_it` was true and after which it was not.

        A line that only got another value matters only if `is_version`. Leaving it out spares most of the parsing.
        """
        for edit in self.removed_words.get(package_key(name), ()):
            commit, path, old_text, new_text = edit
            source = self._sources.get(path)
            if source and source.text == new_text and not read_manifest(path, new_text):
                self._skip(path)
            if path in self._unread or (not is_version and package_key(name) in _keys_of_added_lines(edit)):
                continue
            before = read_manifest(path, old_text)
            if before and has_it(before):
                after = read_manifest(path, new_text) if new_text else Manifest()
                if after and not has_it(after):
                    return Removal(commit, path, before)
        return None

    @cached_property
    def removed_words(self) -> dict[str, list[_Edit]]:
        """The changes that removed or replaced a line, newest first, by each word of that line."""
        found: dict[str, list[_Edit]] = {}
        for edit in self._edits():
            for word in _words_of_removed_lines(edit):
                found.setdefault(word, []).append(edit)
        return found

    def _edits(self) -> list[_Edit]:
        history = self._project.history
        changes = [history.revisions[path] for path in _manifests_among(tuple(history.revisions))]
        recent = sorted(each for file in changes for each in file if not history.contains(self._since, each.commit))
        if len(recent) > _MAX_CHANGES:
            self._project.skipped.add(f"only the last {_MAX_CHANGES:,} changes to manifests were read")
        recent = recent[:_MAX_CHANGES]
        latest = [file[0] for file in changes if file[0].path not in self._unread]
        history.preload(blob for revision in (*recent, *latest) for blob in (revision.before, revision.after))
        edits = [_Edit(each.commit, each.path, history.text(each.before), history.text(each.after)) for each in recent]
        for revision in latest:
            source, deletion = self._sources.get(revision.path), history.deleted_files.get(revision.path)
            if source or deletion:
                commit = deletion.commit if deletion else WORKING_TREE
                edits.append(_Edit(commit, revision.path, history.text(revision.after), source.text if source else ""))
        return edits
