"""Resolve the paths of files and folders, and Python imports."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from rolegen.core.regex import regex
from rolegen.lint.provenance import locate
from rolegen.lint.references.model import ALTERNATIVE, Evidence, Missing, Reference
from rolegen.project.history import Revision
from rolegen.project.model import Project, index_of
from rolegen.prose.analysis import PATH_LIKE, analyse_prompt, is_literal
from rolegen.prose.mention_context import CREATED

_PLACEHOLDER = regex(r"[*<>{}$]|\.\.\.")
# A start that means the project's root: `./`, `@` or `$CLAUDE_PROJECT_DIR/`.
_ROOT = regex(r"\./|@(?!/)|\$\{?\w*(?:DIR|ROOT)\}?/")
_IMPORT = regex(r"(?<=from )[a-z_][\w.]*(?= import )|(?<=python -m )[a-z_]\w*\.[\w.]+")
_DOCUMENT_ENDINGS = (".md", ".mdc", ".txt")
_MAX_FOLLOWED = 200
_MAX_MENTIONS = 30
_OTHER_FILE = "it may mean another file"
# A heading or an introduction such as "Required reading" or "Read these first:".
_READING_LIST = regex(r"\bread(?:ing)?\b(?!-only)|sources? of truth|before (?:you )?(?:start|begin)|прочит")
# The text before the first entry on a line of a list.
_LIST_ITEM = regex(r"\s*(?:[-*+]|\d+[.)])\s+[`*@\[]*$")
# The text before a script that is run: an interpreter, or the start of a command.
_RUN = regex(r"(?:(?:^|[`;&|])\s*(?:bash|sh|python3?|node|uv run) +|\b[Rr]un `)$")


def _is_link(reference: Reference) -> bool:
    return reference.before.endswith("](") and not reference.is_code


def _is_run(reference: Reference) -> bool:
    if "/" not in reference.text:
        return False
    is_program = reference.text.startswith("./") and reference.text.endswith(".sh") and not reference.before.strip(" $")
    return is_program or _RUN.search(reference.before[-80:]) is not None


def _is_required_file(project: Project, reference: Reference, path: str) -> bool:
    """Return whether the role cannot do its job without the file: it is told to read it, or to run it."""
    name, before = path.rpartition("/")[2], reference.before
    # A plugin's role reads the files of the project that installs it.
    if "." not in name or project.is_loose(reference.role):
        return False
    if _is_link(reference) and "/" in path:
        return reference.context.language is None
    if _is_run(reference):
        return not reference.context.is_in_sample or reference.context.language == ""
    # A name such as `notes.md` may mean a file that comes with the task, unless it is all that the sentence is about.
    is_project_file = "/" in path or name.partition(".")[0].isupper()
    sentence = analyse_prompt(reference.excerpt.text).read_paths.get(path)
    if sentence:
        return is_project_file or len(sentence.shape.split()) <= 6
    if is_project_file and "source of truth" in before[-40:].lower():
        return True
    if not is_project_file or not _LIST_ITEM.match(before):
        return False
    context = reference.context
    return _READING_LIST.search(context.lead or context.heading.partition("\n")[0]) is not None


class _Paths:
    """The files and folders that exist, and those that git history has and the working tree does not."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.now = evidence, evidence.paths
        self._files = set(evidence.files)
        self.past = index_of(tuple(evidence.history.deleted_files))
        self.deletions: dict[str, list[Revision]] = {}
        """For each deleted file or folder, the deletions of the files at or under it, newest first."""
        for deletion in sorted(evidence.history.deleted_files.values()):
            path = deletion.path
            while path and path not in self.now:
                self.deletions.setdefault(path, []).append(deletion)
                path = path.rpartition("/")[0]

    def resolve(self, reference: Reference) -> Missing | None:
        """Return None if the path exists, or if nothing suggests that it is one of this repository."""
        root = _ROOT.match(reference.text)
        written = reference.text[root.end() if root else 0 :]
        if written.startswith("../"):
            written = posixpath.normpath(posixpath.join(reference.role.link_folder, written))
        elif _is_link(reference) and "/" not in written and written not in self.now and not self.past.named(written):
            written = posixpath.join(reference.role.link_folder, written) if written.endswith(".md") else written
        fixed_part = _PLACEHOLDER.split(written)[0]
        path = fixed_part.rstrip("/") if fixed_part == written else posixpath.dirname(fixed_part)
        if not path or path in self.now or path.startswith(("/", "~", "..")):
            return None
        # A name alone may mean a file in any folder. A deleted path that now exists further down was moved there.
        if self.now.ending_in(path) and not (path in self.deletions and "/" in path):
            return None
        if "/" not in path and not self.past.named(path) and not path.endswith(_DOCUMENT_ENDINGS):
            return None  # Words such as "e.g." and "Node.js".
        if any(str(folder) in self._files for folder in PurePosixPath(path).parents):
            return None  # It is inside a submodule or a linked folder.
        deleted = self._deleted(reference, path, is_rooted=bool(root))
        project = self.evidence.project
        if (project.is_loose(reference.role) and not deleted) or locate(project, reference.role, path):
            return None
        is_required = is_literal(written) and _is_required_file(project, reference, path)
        if deleted:
            is_for_outputs = re.search("[<{]", written) or self._was_only_emptied(deleted.subject)
            doubt = deleted.doubt or (CREATED if is_for_outputs else None)
            if not doubt and written.endswith("/") and reference.context.is_alternative:
                doubt = ALTERNATIVE
            return deleted._replace(doubt=doubt, is_required=is_required and deleted.subject == path)
        return self._never_there(reference, path, is_required) if is_literal(written) else None

    def _was_only_emptied(self, path: str) -> bool:
        """Return whether a folder is gone only because git keeps no empty folder.

        That is likely if its last file was a placeholder, or if documents came and went in it over several commits.
        """
        deletions = self.deletions[path]
        last_files = [deletion.path for deletion in deletions if deletion.commit == deletions[0].commit]
        if all(file.endswith((".gitkeep", ".keep")) for file in last_files):
            return True
        return len({deletion.commit for deletion in deletions}) > 2 and all(file.endswith(".md") for file in last_files)

    def _deleted(self, reference: Reference, path: str, is_rooted: bool) -> Missing | None:
        if path in self.deletions:
            is_elsewhere = self._may_be_elsewhere(reference, path)
            return self._missing(reference, path, "/" in path, _OTHER_FILE if is_elsewhere else None)
        deeper = [other for other in self.past.ending_in(path) if other in self.deletions]
        if deeper and not is_rooted and (reference.is_code or "." in path):
            full = min(deeper, key=lambda other: self.deletions[other][0])
            # The role must also name the folder that the path starts from, or the name must be an unusual one.
            folder = posixpath.basename(full.removesuffix(path).rstrip("/"))
            is_unusual = len(deeper) == 1 and reference.is_code and len(re.findall("[-_]", path)) > 1
            is_named = is_unusual or f"{folder}/" in reference.role.prompt.text
            is_meant = is_named and not self.evidence.project.is_loose(reference.role)
            return self._missing(reference, full, False, None if is_meant else _OTHER_FILE)
        folder = posixpath.dirname(path)
        while "/" in folder and folder not in self.deletions:
            folder = posixpath.dirname(folder)
        return self._missing(reference, folder, True, None) if "/" in folder else None

    def _may_be_elsewhere(self, reference: Reference, path: str) -> bool:
        """Return whether a deleted path may be meant to start in another folder than the project's root."""
        is_loose = self.evidence.project.is_loose(reference.role)
        if is_loose and reference.context.language is not None:
            return True
        if "/" in path:
            starts = {other.partition("/")[0] for other in self.now.ending_in(path)}
            return any(f"`{start}/" in reference.before for start in starts)
        is_word = "/" not in reference.text and not reference.is_code
        return is_word or reference.context.is_in_sample or is_loose

    def _missing(self, reference: Reference, path: str, is_specific: bool, doubt: str | None) -> Missing:
        start = reference.text.find(path)
        if start >= 0:
            reference = reference._replace(text=path, start=reference.start + start)
        outermost = path
        while posixpath.dirname(outermost) in self.deletions:
            outermost = posixpath.dirname(outermost)
        return Missing(reference, path, "", self.deletions[path][0].commit, is_specific, doubt, cause=outermost)

    def _never_there(self, reference: Reference, path: str, is_required: bool) -> Missing | None:
        """Return an answer for a required file, or for a path in code whose parent folder exists."""
        folder = posixpath.dirname(path)
        if not (is_required or (reference.is_code and folder in self.now)) or self._is_module(path):
            return None
        history, doubt = self.evidence.history, None
        is_local = folder in self.now or (not folder and self.evidence.provenance.is_repo_specific(reference.role))
        # A link starts from the role's own file, and a script is run here, wherever the text came from.
        is_local = is_local or _is_link(reference) or (_is_run(reference) and "cd " not in reference.role.prompt.text)
        if not is_required:
            doubt = "the role is not told to read it"
        elif reference.context.is_alternative:
            doubt = ALTERNATIVE
        elif not is_local and history.revisions and not history.incomplete_reason:
            doubt = "it may be in another repository"
        return Missing(reference, path, "does not exist", None, True, doubt, is_required=is_required)

    def _is_module(self, path: str) -> bool:
        """Return whether the path is a file without its ending, or a name in a package such as `pkg/errors.New`."""
        stem = posixpath.splitext(path)[0]
        return stem in self.now or any(f"{path}.{ending}" in self.now for ending in ("py", "ts", "tsx", "js", "md"))

    def resolve_import(self, reference: Reference) -> Missing | None:
        module = reference.text.replace(".", "/")
        file = f"{module}.py"
        if file not in self.deletions or module in self.now:
            return None
        return self._missing(reference, file, False, None)

    def explained(self, missing: Missing, moves: dict[str, str]) -> Missing:
        """Add what happened to the path. A folder was renamed if most of its files moved together."""
        path, commit = missing.subject, missing.removal
        files = [deletion.path for deletion in self.deletions[path][:_MAX_FOLLOWED]]
        tails = {file: file.removeprefix(path) for file in files if file in moves}
        places = [moves[file].removesuffix(tail) for file, tail in tails.items() if moves[file].endswith(tail)]
        best = max(places, key=places.count, default=None)
        if best and 2 * places.count(best) > len(files):
            new_text = best if missing.reference.text == path else None
            if not new_text and best in missing.reference.role.prompt.text:
                missing = missing._replace(doubt=missing.doubt or "the role also gives the new path")
            return missing._replace(explanation=f"was renamed to `{best}` in {commit}", new_text=new_text)
        change = "deleted or moved" if self.evidence.history.lacks_contents else "deleted"
        return missing._replace(explanation=f"was {change} in {commit}")


def resolve(evidence: Evidence) -> Iterator[Missing]:
    paths = _Paths(evidence)
    answers = [paths.resolve_import(reference) for reference, _ in evidence.references(_IMPORT)]
    for reference, _ in evidence.references(PATH_LIKE, shipped=True):
        answers.append(paths.resolve(reference._replace(text=reference.text.rstrip(".]>"))))
    found = list(filter(None, answers))
    ignored = evidence.project.workspace.ignored({missing.subject + end for missing in found for end in ("", "/")})
    found = [missing for missing in found if ignored.isdisjoint((missing.subject, f"{missing.subject}/"))]
    deleted = {missing.subject for missing in found if missing.removal}
    moves = evidence.history.successors({old.path for path in deleted for old in paths.deletions[path][:_MAX_FOLLOWED]})
    mentions = _mentions_by_name(evidence) if found else {}
    for missing in found:
        others = mentions.get(posixpath.basename(missing.subject), [])[:_MAX_MENTIONS]
        if not missing.doubt and any(_is_output(other, missing.subject) for other in others):
            missing = missing._replace(doubt=CREATED)
        yield paths.explained(missing, moves) if missing.removal else missing


def _mentions_by_name(evidence: Evidence) -> dict[str, list[Reference]]:
    """Return the paths in all of the project's roles, by each of their parts."""
    found: dict[str, list[Reference]] = {}
    for reference, _ in evidence.for_all_roles().references(PATH_LIKE):
        for name in reference.text.rstrip(".]>").split("/"):
            found.setdefault(name, []).append(reference)
    return found


def _is_output(reference: Reference, path: str) -> bool:
    """Return whether the text has its role create this file, or a file in this folder."""
    return path in reference.text and reference.context.is_output
