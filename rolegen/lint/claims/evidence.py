"""Check that the evidence of a claim holds in the repository."""

import posixpath
from collections.abc import Iterable

from rolegen.core.findings import Place, Related, clip
from rolegen.core.source import MAX_BYTES, Excerpt, Source, text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint.claims.model import Claim
from rolegen.lint.claims.quotes import find_quote
from rolegen.lint.claims.store import FOLDER
from rolegen.project.model import Project

BRIEF_TITLE = "# Fact check of subagent roles"
_DOCUMENT_ENDINGS = (".md", ".mdc")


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

    def check(self, claim: Claim) -> Related | None:
        """Return the evidence's place, if it has one. Raises `EvidenceError`."""
        evidence = claim.evidence
        if evidence.path:
            place = quoted_place(self._workspace, evidence.path, evidence.quote)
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
