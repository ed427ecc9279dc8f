"""Find mentions of files and folders that were deleted or moved, as paths or as Python imports."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.lint.provenance import locate
from rolegen.lint.stale.model import Evidence, Mention, Stale, mentions
from rolegen.project.history import Commit
from rolegen.project.model import Project
from rolegen.project.paths import PathIndex, with_folders
from rolegen.prose.references import PATH_LIKE

_PLACEHOLDER = re.compile(r"[*<>{}$]|\.\.\.")
_ROOTED = re.compile(r"(?:\./|@/|@|\$\{?\w*(?:DIR|ROOT)\}?/)")
_IMPORT = re.compile(r"(?<=from )[a-z_][\w.]*(?= import )|(?<=python -m )[a-z_]\w*\.[\w.]+")
_MODULE_ENDINGS = (".py", ".ts", ".tsx", ".js", ".jsx", ".vue", ".dart")
_COMPOUND = re.compile(r"\w[/_-]\w|[a-z][A-Z]")
_MAX_FOLLOWED = 200
_HOME_DEPTH = 4  # /home/USER/PROJECT/…


class DeletedMention(NamedTuple):
    """A role's `mention` of the deleted `path`. `is_exact` says that it gives the path in full."""

    role: RoleFile
    mention: Mention
    path: str
    is_exact: bool

    @property
    def is_specific(self) -> bool:
        return self.is_exact and "/" in self.mention.text


class DeletedPaths:
    """The files and folders that git history has and the working tree does not."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.history, self.project = evidence, evidence.history, evidence.project
        self.paths = with_folders(self.history.deleted_files) - evidence.present
        self._past = PathIndex(self.history.deleted_files)
        self._now = PathIndex(evidence.files)

    @cached_property
    def _files_under(self) -> dict[str, list[str]]:
        """For each deleted file or folder, the deleted files at or under it, most recently deleted first."""
        found: dict[str, list[str]] = {}
        for file in sorted(self.history.deleted_files, key=lambda path: self.history.deleted_files[path].commit):
            path = file
            while path in self.paths:
                found.setdefault(path, []).append(file)
                path = posixpath.dirname(path)
        return found

    def files_under(self, path: str) -> list[str]:
        return self._files_under[path][:_MAX_FOLLOWED]

    def commit(self, path: str) -> Commit:
        return self.history.deleted_files[self._files_under[path][0]].commit

    def named_by(self, role: RoleFile) -> Iterator[DeletedMention]:
        for mention, _ in mentions(role, PATH_LIKE):
            if gone := self._match(role, mention._replace(text=mention.text.rstrip(".]>"))):
                yield gone
        for mention, _ in mentions(role, _IMPORT):
            module = mention.text.replace(".", "/")
            if not self._is_importable(module) and (path := self._deleted_path(f"{module}.py", "/" in module)):
                yield DeletedMention(role, mention, path, is_exact=path == f"{module}.py")

    def _is_importable(self, module: str) -> bool:
        """Return whether the module still exists. A bare name does not match a module that is inside a package."""
        places = self._now.ending_in(module) + self._now.ending_in(f"{module}.py")
        return any(
            posixpath.join(posixpath.dirname(path), "__init__.py") not in self.evidence.present or "/" in module
            for path in places
        )

    def _match(self, role: RoleFile, mention: Mention) -> DeletedMention | None:
        """Return the deleted file that a mention names, or else the nearest deleted folder above it."""
        rooted = _ROOTED.match(mention.text)
        written = mention.text[rooted.end() if rooted else 0 :]
        if written.startswith(("/", "~")):
            written = self._from_root(written)
        elif written.startswith("../"):
            written = posixpath.normpath(posixpath.join(posixpath.dirname(role.prompt.source.path), written))
        literal = _PLACEHOLDER.split(written)[0]
        path = literal.rstrip("/") if literal == written else posixpath.dirname(literal)
        if not path or self._is_there(role, path):
            return None
        for ending in ("", *_MODULE_ENDINGS):
            if (not ending or "/" in path) and (
                found := self._deleted_path(path + ending, may_be_deeper="/" in path or "." in path)
            ):
                return DeletedMention(role, _up_to(mention, path), found, is_exact=found == path)
        folder = posixpath.dirname(path)
        while "/" in folder and folder not in self.paths:
            folder = posixpath.dirname(folder)
        if folder in self.paths and "/" in folder and not self._is_there(role, folder):
            return DeletedMention(role, _up_to(mention, folder), folder, is_exact=True)
        return None

    def _from_root(self, absolute: str) -> str:
        """Return the longest tail of a path under a home folder that starts at a top-level name of this repository."""
        parts = absolute.split("/")
        if not absolute.startswith(("/Users/", "/home/")):
            return ""
        for start in range(_HOME_DEPTH, len(parts) - 1):
            if parts[start] in self.paths or parts[start] in self.evidence.present:
                return "/".join(parts[start:])
        return ""

    def _is_there(self, role: RoleFile, path: str) -> bool:
        if path in self.evidence.present:
            return True
        if path in self.paths and "/" in path:  # the same path deeper down is probably where it was moved
            return locate(self.project, role, path) is not None
        return any(self._now.ending_in(path + ending) for ending in ("", *_MODULE_ENDINGS))

    def _deleted_path(self, path: str, may_be_deeper: bool) -> str | None:
        if path in self.paths:
            return path
        deeper = [other for other in self._past.ending_in(path) if other in self.paths] if may_be_deeper else []
        return min(deeper, key=self.commit, default=None)


def _up_to(mention: Mention, path: str) -> Mention:
    start = mention.text.find(path)
    return Mention(path, mention.start + start, mention.excerpt) if start >= 0 else mention


def _was_meant(deleted: DeletedPaths, gone: DeletedMention) -> bool:
    """Return whether the role meant this deleted file, rather than a file of that name in another repository."""
    role, text, provenance = gone.role, gone.mention.text, deleted.evidence.provenance
    if provenance.said_before(role, text, deleted.commit(gone.path)):
        return gone.is_exact or bool(_COMPOUND.search(text)) or provenance.is_repo_specific(role)
    return gone.is_specific and provenance.is_repo_specific(role)


def _reportable(project: Project, deleted: DeletedPaths, named: list[DeletedMention]) -> list[DeletedMention]:
    """Return the mentions to report. If one role meant a deleted file, so did each role that gives its full path."""
    relied_on = [gone for gone in named if gone.mention.context.is_relied_on]
    meant = {gone for gone in relied_on if _was_meant(deleted, gone)}
    proven = {gone.path for gone in meant}
    reportable = [gone for gone in relied_on if gone in meant or (gone.is_specific and gone.path in proven)]
    ignored = project.workspace.ignored({gone.path + end for gone in reportable for end in ("", "/")})
    return [gone for gone in reportable if ignored.isdisjoint((gone.path, f"{gone.path}/"))]


def _successor(path: str, files: list[str], moves: dict[str, str]) -> str | None:
    """Return the new path of a file or folder. A folder has one if most of its files moved to the same place."""
    places = []
    for file in files:
        tail = file.removeprefix(path)
        if file in moves and moves[file].endswith(tail):
            places.append(moves[file].removesuffix(tail))
    best = max(places, key=places.count, default=None)
    return best if best and 2 * places.count(best) > len(files) else None


def find(evidence: Evidence) -> Iterator[Stale]:
    if not evidence.history.deleted_files:
        return
    deleted = DeletedPaths(evidence)
    named = [gone for role in evidence.roles for gone in deleted.named_by(role)]
    made = {gone.path for gone in named if gone.mention.context.is_created}
    reportable = _reportable(evidence.project, deleted, named)
    moves = evidence.history.successors({file for gone in reportable for file in deleted.files_under(gone.path)})
    for role, mention, path, is_exact in reportable:
        commit, successor = deleted.commit(path), _successor(path, deleted.files_under(path), moves)
        if successor:
            replacement = (mention.text, successor) if is_exact and mention.text == path else None
            yield Stale(role, mention.place, path, f"was renamed to `{successor}` in {commit}", replacement)
        elif path not in made:
            yield Stale(role, mention.place, path, f"was deleted in {commit}")
