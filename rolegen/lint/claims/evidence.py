"""Find a claim's quote in its role, however it is wrapped, and check that its evidence holds in the repository."""

import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Place, Related, clip
from rolegen.core.source import MAX_BYTES, Excerpt, Source, text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint.claims.store import FOLDER, Claim, Evidence, Store
from rolegen.project.guidelines import is_guideline_file
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole

BRIEF_TITLE = "# Fact check of subagent roles"
DISTINCT_QUOTE_CHARS = 20
"""A shorter quote may occur somewhere else by chance."""
_DOCUMENT_ENDINGS = (".md", ".mdc")
# White space, and the Markdown marks that a model or a formatter may drop.
_SEPARATORS = r"[\s*`]"
_MAX_QUOTE_CHARS = 2000
_MIN_QUOTE_CHARS = 3


class Quoted(NamedTuple):
    """The text from `start` to `end` of an excerpt."""

    excerpt: Excerpt
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.excerpt.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.excerpt.place_at(self.start, self.text.partition("\n")[0])

    def distance(self, line: object) -> int:
        """Return how far it is from the line that a model gave, which may be anything."""
        return abs(self.place.line - (line if isinstance(line, int) else 1))

    def overlaps(self, other: "Quoted") -> bool:
        return self.excerpt is other.excerpt and self.start < other.end and other.start < self.end

    def whole_lines(self) -> "Quoted":
        """Return the lines that it is on, without their indent."""
        text = self.excerpt.text
        start, end = text.rfind("\n", 0, self.start) + 1, (text + "\n").index("\n", self.end)
        indent = len(text[start : self.start]) - len(text[start : self.start].lstrip())
        return Quoted(self.excerpt, start + indent, start + len(text[start:end].rstrip()))


def texts_of(role: RoleFile) -> list[Excerpt]:
    """Return what a role says: its whole Markdown file, or else its description and its prompt."""
    if not isinstance(role, SpecRole) and role.source.path.endswith(".md"):
        return [Excerpt(role.source.text, role.source)]
    return [Excerpt(role.description, role.source, role.place("description").line), role.prompt]


def find_quote(quote: str, excerpts: list[Excerpt]) -> list[Quoted]:
    """Return each occurrence of a quote. A quote that is too short to show anything has none."""
    parts = [part for part in re.split(f"{_SEPARATORS}+", quote) if part]
    if len("".join(parts)) < _MIN_QUOTE_CHARS or len(quote) > _MAX_QUOTE_CHARS:
        return []
    for pattern in (re.escape(quote.strip()), f"{_SEPARATORS}+".join(map(_with_optional_marks, parts))):
        # "30 s" is not in "300 s", nor "npm" in "pnpm".
        whole = re.compile(rf"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9])){pattern}(?:(?![A-Za-z0-9])|(?<![A-Za-z0-9]))")
        if found := [Quoted(each, *match.span()) for each in excerpts for match in whole.finditer(each.text)]:
            return found
    return []


def _with_optional_marks(word: str) -> str:
    """Return a pattern for a word that allows for marks beside its punctuation, as in "(`a.py`)," for "(a.py),"."""
    return "[*`]*".join(map(re.escape, re.findall(r"\w+|\W", word)))


def stored_results(project: Project) -> Store:
    """Return the project's store, with the claims of a role that is gone moved to the roles that have their quote."""
    store, names = Store(project.workspace), {role.name for role in project.roles}
    for claim in [claim for claim in store.claims.values() if claim.role not in names]:
        heirs = (role for role in project.roles if claim.dismissed or role.name not in store.readings)
        for name in {role.name for role in heirs if find_quote(claim.quote, texts_of(role))}:
            store.claims.pop(claim.id, None)
            store.add(claim._replace(role=name))
    return store


class EvidenceError(ValueError):
    """The evidence does not hold. The message says why."""


def _inside(workspace: Workspace, written: str) -> str:
    path = posixpath.normpath(written.replace("\\", "/"))
    top = workspace.repository_root or workspace.root
    if "\0" in path or path.startswith(("/", "~")) or not workspace.resolve(path).is_relative_to(top):
        raise EvidenceError(f"`{clip(written)}` is outside the repository")
    return path


def quoted_place(workspace: Workspace, written: str, quote: str, line: object = None) -> Place:
    """Return where a public file has a model's quote. `line` chooses between repeats. Raises `EvidenceError`."""
    path = _inside(workspace, written)
    data = workspace.try_bytes(path, MAX_BYTES) if workspace.is_public(path) and not path.startswith(FOLDER) else None
    if data is None:
        raise EvidenceError(f"the repository has no file `{clip(path)}`")
    source = Source(path, text_of(data))
    if found := find_quote(quote, [Excerpt(source.text, source)]):
        return min(found[:100], key=lambda each: each.distance(line)).place
    raise EvidenceError(f"the evidence's quote is not in {path}")


class EvidenceChecker:
    """Checks these claims. The repository is searched once for all their `absent_text`."""

    def __init__(self, project: Project, claims: Iterable[Claim]) -> None:
        self._project, self._workspace = project, project.workspace
        self._role_files = {source.path for role in (*project.roles, *project.files) for source in role.sources}
        self._files_with = self._search({claim.evidence.absent_text for claim in claims} - {""})

    def check(self, claim: Claim, is_stored: bool = False) -> Related | None:
        """Return the evidence's place, if it has one. Raises `EvidenceError`. Stored evidence may have moved."""
        evidence = claim.evidence
        if evidence.path:
            try:
                place = quoted_place(self._workspace, evidence.path, evidence.quote)
            except EvidenceError:
                if not (is_stored and (moved := self._moved(evidence))):
                    raise
                place = moved
            if place.path in self._role_files and find_quote(evidence.quote, [Excerpt(claim.quote, Source("", ""))]):
                raise EvidenceError("its evidence is the statement itself")
            return Related(place, "the evidence")
        if evidence.absent_path:
            self._check_absent(_inside(self._workspace, evidence.absent_path))
            # A name with no folder may mean a file anywhere. `./NAME` means the one at the root.
            if "/" not in evidence.absent_path and (elsewhere := self._project.paths.named(evidence.absent_path)):
                raise EvidenceError(f"{elsewhere[0]} exists")
            return None
        for path in self._files_with[evidence.absent_text]:
            if not (claim.guideline_is_stale and path.endswith(_DOCUMENT_ENDINGS)):
                raise EvidenceError(f"`{clip(evidence.absent_text)}` is in {path}")
        return None

    def _moved(self, evidence: Evidence) -> Place | None:
        """Return where the quote is after its file was renamed, or its text went from one guideline to another."""
        path, guidelines = _inside(self._workspace, evidence.path), self._project.guidelines
        is_gone = not self._workspace.has_entry(path)
        candidates = list(self._project.history.successors([path]).values()) if is_gone else []
        if len(evidence.quote) >= DISTINCT_QUOTE_CHARS or (is_gone and is_guideline_file(path)):
            candidates += sorted(guidelines.primary) if path.endswith(_DOCUMENT_ENDINGS) else []
        for candidate in candidates:
            with suppress(EvidenceError):
                return quoted_place(self._workspace, candidate, evidence.quote)
        return None

    def _check_absent(self, path: str) -> None:
        found = [path] if self._workspace.has_entry(path) else []
        if "*" in path:
            found += [other for other in self._project.paths.all if globs.matches(path, other)]
        if found:
            raise EvidenceError(f"{min(found)} exists")
        if self._workspace.ignored([path, f"{path}/"]):
            raise EvidenceError(f"git ignores `{clip(path)}`, so it may exist")

    def _search(self, texts: set[str]) -> dict[str, list[str]]:
        """Return the files that contain each text. Roles do not count, nor does a saved brief or reply."""
        found: dict[str, list[str]] = {text: [] for text in texts}
        encoded = {text: text.encode("utf-8", "replace") for text in texts}
        for path in self._project.all_files if texts else ():
            if path in self._role_files or path.startswith(FOLDER):
                continue
            data = self._workspace.try_bytes(path, MAX_BYTES) or b""
            if not data.startswith(BRIEF_TITLE.encode()) and b'"absent_text"' not in data:
                for text in texts:
                    if encoded[text] in data:
                        found[text].append(path)
        return found
