"""The types that the finders of stale references share."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Place, Related
from rolegen.core.source import Excerpt
from rolegen.lint.provenance import Provenance
from rolegen.project.history import Commit
from rolegen.project.manifests import Manifest, is_manifest, read_manifest
from rolegen.project.model import Project
from rolegen.project.paths import with_folders
from rolegen.prose.mention_context import MentionContext, mention_context

_MAX_MANIFESTS = 300


class Mention(NamedTuple):
    """A piece of text at the offset `start` of a role's prompt or description."""

    text: str
    start: int
    excerpt: Excerpt

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def context(self) -> MentionContext:
        return mention_context(self.excerpt.text, self.start, self.end)

    @property
    def is_quoted(self) -> bool:
        """Whether it is inside backticks."""
        text = self.excerpt.text
        return text.count("`", text.rfind("\n", 0, self.start) + 1, self.start) % 2 == 1

    @property
    def place(self) -> Place:
        return self.excerpt.place_at(self.start, self.text)


class Stale(NamedTuple):
    """One mention of something that the repository no longer has."""

    role: RoleFile
    place: Place
    subject: str
    """The thing's name. A role's mentions of one subject are reported as one finding."""
    explanation: str
    """What happened to it, as the rest of a sentence: "was deleted in commit 1a2b3c4", for example."""
    replacement: tuple[str, str] | None = None
    """The old and the new text for a fix."""
    evidence: Related | None = None
    """Another place that shows the problem, such as a line of a manifest."""


def mentions(role: RoleFile, pattern: re.Pattern[str]) -> Iterator[tuple[Mention, re.Match[str]]]:
    """Yield each match of `pattern` in the role's prompt and description."""
    for excerpt in (role.prompt, _description(role)):
        for found in pattern.finditer(excerpt.text):
            yield Mention(found[0], found.start(), excerpt), found


def _description(role: RoleFile) -> Excerpt:
    """Return the description up to its first `<example>`, because the names in examples are invented."""
    return Excerpt(role.description.partition("<example")[0], role.source, role.place("description").line)


class Evidence:
    """The repository's current and earlier files and manifests."""

    def __init__(self, project: Project) -> None:
        self.project, self.history, self.roles = project, project.history, project.roles
        self.provenance = Provenance(project)

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self.project.listing if path not in self.history.deleted_files]

    @cached_property
    def present(self) -> set[str]:
        return with_folders(self.files)

    @cached_property
    def manifests(self) -> dict[str, Manifest | None]:
        """The current manifests, such as package.json, by path. The value is None if one cannot be read."""
        paths = sorted(filter(is_manifest, self.files), key=len)[:_MAX_MANIFESTS]
        sources = {path: self.project.workspace.try_read(path) for path in paths}
        return {path: read_manifest(path, source.text) if source else None for path, source in sources.items()}

    @cached_property
    def past_manifests(self) -> list[tuple[str, Manifest, Commit]]:
        """The committed versions of the manifests, newest first, each with the commit that replaced it."""
        paths = sorted(filter(is_manifest, self.history.revisions), key=len)[:_MAX_MANIFESTS]
        read = ((old.path, read_manifest(old.path, old.text), until) for old, until in self.history.versions(paths))
        return [(path, manifest, until) for path, manifest, until in read if manifest]
