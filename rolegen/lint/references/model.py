"""What the pipeline and the resolvers share: a reference, the answer for one that is missing, and the evidence."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.findings import Edit, Finding, Fix, Place, Related
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt
from rolegen.core.words import names_in
from rolegen.lint.finding import finding, texts_of
from rolegen.lint.provenance import provenance_in
from rolegen.project.history import Commit
from rolegen.project.manifest_history import ManifestHistory
from rolegen.project.model import PathIndex, Project, index_of
from rolegen.prose.mention_context import MentionContext, mention_context

BARE_WORD = "it may be an ordinary word"
ALTERNATIVE = "it may be one of several options"
_PLAIN_NAME = regex(r"[\w./@-]+")


class Reference(NamedTuple):
    """A piece of text at the offset `start` of a role's prompt, description or header."""

    role: RoleFile
    text: str
    start: int
    excerpt: Excerpt

    @property
    def before(self) -> str:
        """The text before it on its line."""
        return self.excerpt.text[self.excerpt.text.rfind("\n", 0, self.start) + 1 : self.start]

    @property
    def after(self) -> str:
        """The first characters after it."""
        end = self.start + len(self.text)
        return self.excerpt.text[end : end + 40]

    @property
    def is_code(self) -> bool:
        """Whether it is inside backticks."""
        return self.before.count("`") % 2 == 1

    @property
    def is_whole_code_span(self) -> bool:
        return self.before.endswith("`") and self.after.startswith("`")

    @property
    def context(self) -> MentionContext:
        return mention_context(self.excerpt.text, self.start, self.start + len(self.text))

    @property
    def place(self) -> Place:
        return self.excerpt.place_at(self.start, self.text)


class Missing(NamedTuple):
    """A resolver's answer for a reference that does not resolve now."""

    reference: Reference
    subject: str
    """The thing's name. A role's references to one subject are one finding."""
    explanation: str
    """What happened to it, as the rest of a sentence: "was deleted in commit 1a2b3c4", for example."""
    removal: Commit | None
    """The commit that removed it. None if git does not show that it ever existed."""
    is_specific: bool = False
    """Whether it can only mean something in this repository, so that it is wrong even if it never resolved."""
    doubt: str | None = None
    """Why the text may mean something else."""
    new_text: str | None = None
    """What to write in its place, if it was renamed."""
    evidence: Related | None = None
    """The manifest that contradicts it."""
    is_required: bool = False
    """Whether it is a file that the role is told to read or to run."""
    cause: str = ""
    """What it was removed with, such as the folder that it was in. References with one cause are one mistake."""

    def as_finding(self) -> Finding:
        old, new, place = self.reference.text, self.new_text, self.reference.place
        hint = f"change it to `{new}`" if new else "update this reference, or remove it"
        if self.doubt:
            hint = f"{self.doubt}; if the role depends on it, {hint}"
        fix = None
        # The old name must be at that exact place, and the new one must need no escaping.
        if new and not self.doubt and place.text.startswith(old, place.column - 1) and _PLAIN_NAME.fullmatch(new):
            fix = Fix(Edit(place.line, place.column, place.line, place.column + len(old), new), safe=False)
        return finding(self.reference.role, place, f"`{self.subject}` {self.explanation}", hint)._replace(
            severity="note" if self.doubt else None,
            related=(self.evidence,) if self.evidence else (),
            fix=fix,
            subject=self.subject,
            mistake=self.cause,
        )


@cached
def _matches(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return list(pattern.finditer(text))


class Evidence:
    """The repository's current and earlier files, and the references in `roles`."""

    def __init__(self, project: Project, roles: Sequence[RoleFile]) -> None:
        self._roles = roles
        self.project, self.history = project, project.history
        self.provenance = provenance_in(project)

    def for_all_roles(self) -> "Evidence":
        """Return the evidence with the references of every role of the project."""
        return Evidence(self.project, self.project.roles)

    @cached_property
    def _texts(self) -> list[tuple[RoleFile, Excerpt]]:
        return [(role, text) for role in self._roles for text in texts_of(role)]

    def references(self, pattern: re.Pattern[str], shipped: bool = False) -> Iterator[tuple[Reference, re.Match[str]]]:
        """Yield each match of `pattern` in the roles.

        A plugin's or a collection's role works in another project. It is searched only for a kind of thing that can be
        `shipped` with it.
        """
        for role, excerpt in self._texts:
            if shipped or not self.project.is_loose(role):
                for found in _matches(pattern, excerpt.text):
                    yield Reference(role, found[0], found.start(), excerpt), found

    def uses_of(self, is_wanted: Callable[[str], object], shipped: bool = False) -> Iterator[Reference]:
        """Yield each use of a wanted word, unless it is only a part of a path or of a longer name."""
        texts = [(role, excerpt) for role, excerpt in self._texts if shipped or not self.project.is_loose(role)]
        words = [set(names_in(excerpt.text)) for _, excerpt in texts]
        wanted = set(filter(is_wanted, set().union(*words)))
        for (role, excerpt), own_words in zip(texts, words, strict=True):
            for word in sorted(wanted & own_words):
                for found in re.finditer(rf"{word}(?<![\w.:-]{word})(?<!\w/{word})(?![\w/-]|\.\w)", excerpt.text):
                    yield Reference(role, word, found.start(), excerpt)

    @cached_property
    def files(self) -> tuple[str, ...]:
        """The files that exist. Git also lists a file whose deletion is not staged yet."""
        deleted = self.history.deleted_files
        return tuple(path for path in self.project.all_files if path not in deleted)

    @cached_property
    def paths(self) -> PathIndex:
        return index_of(self.files)

    @cached_property
    def manifests(self) -> ManifestHistory:
        return ManifestHistory(self.project, self.provenance.oldest_commit)
