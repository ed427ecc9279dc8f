"""Collect what a reader of roles would otherwise have to look up. Each function returns lines for the brief."""

import posixpath
from collections.abc import Iterator

from rolegen.agents.factcheck.branch import LOCK_FILE_ENDINGS
from rolegen.agents.factcheck.edits import edits_between, is_generated
from rolegen.clients.base import RoleFile
from rolegen.core.findings import clip, nearest
from rolegen.core.source import Source
from rolegen.lint.references.identifiers import NAME
from rolegen.project.codebase import Codebase
from rolegen.project.history import WORKING_TREE, Commit
from rolegen.project.manifest_history import ManifestHistory
from rolegen.project.model import Project
from rolegen.prose.analysis import analyse_prompt, is_literal, reference

_MAX_LOST_LINES = 25
_MAX_LINE_CHARS = 400


def project_facts(project: Project) -> Iterator[str]:
    """Yield the top folders, the lock files, and each manifest's scripts and dependencies."""
    top = sorted({"".join(path.partition("/")[:2]) for path in project.all_files})
    yield f"At the root: {', '.join(top)}"
    locks = [path for path in project.all_files if path.endswith(LOCK_FILE_ENDINGS)]
    yield f"Lock files: {', '.join(locks) or 'none'}"
    for path, manifest in ManifestHistory(project, WORKING_TREE).current.items():
        if manifest.tasks:
            yield f"{path}, scripts or targets: {', '.join(sorted(manifest.tasks))}"
        if manifest.packages:
            yield f"{path}, dependencies: {', '.join(f'{name} {asked}' for name, asked in manifest.packages.items())}"


def is_generated_document(project: Project, source: Source) -> bool:
    """Return whether a program wrote a linked document. A primary guideline binds agents whoever wrote it."""
    return source.path not in project.guidelines.primary and is_generated(source)


def guideline_changes(project: Project, roles: list[RoleFile], paths: list[str]) -> Iterator[str]:
    """Yield what these guideline files have lost and gained since the first of the roles was last edited."""
    history = project.history
    since = max(_last_edit(project, role) for role in roles)
    for path in (path for path in paths if not is_generated(project.guidelines.sources[path])):
        changes = history.revisions.get(path, [])
        then = next((change.after for change in changes if history.contains(since, change.commit)), None)
        if changes and not then:
            yield f"{path} is newer than one of the roles."
        elif then:
            yield from _changed_lines(history.text(then), project.guidelines.sources[path])


def _last_edit(project: Project, role: RoleFile) -> Commit:
    revisions = project.history.revisions
    return min(
        (revisions[each.path][0].commit for each in role.sources if each.path in revisions), default=WORKING_TREE
    )


def _changed_lines(old_text: str, source: Source) -> Iterator[str]:
    edits = list(edits_between(Source(source.path, old_text), source))
    if added := sorted(edit.line for edit in edits if edit.new):
        yield f"{source.path} has these new lines: {clip(', '.join(map(str, added)), _MAX_LINE_CHARS)}"
    lost = [edit.old for edit in edits if edit.old]
    yield from (f"{source.path} lost: {clip(line, _MAX_LINE_CHARS)}" for line in lost[:_MAX_LOST_LINES])
    if len(lost) > _MAX_LOST_LINES:
        yield f"{source.path} lost {len(lost) - _MAX_LOST_LINES} more lines."


def absent_names(project: Project, roles: list[RoleFile]) -> set[str]:
    """Return the names that the roles put in backticks, and that no code file contains."""
    return Codebase(project).absent({name for role in roles for name in NAME.findall(role.prompt.text)})


def unresolved(project: Project, roles: list[RoleFile], absent: set[str]) -> Iterator[str]:
    """Yield the paths and the names in these twins that the repository does not have, each with its nearest match."""
    written = dict.fromkeys(path for role in roles for path in analyse_prompt(role.prompt.text).paths)
    paths = [path for path in dict.fromkeys(reference(path).path.rstrip("/") for path in written) if is_literal(path)]
    missing = [
        path
        for path in paths
        if path and not project.paths.ending_in(path.lstrip("./") or path) and path not in project.paths
    ]
    ignored = project.workspace.ignored(missing)
    for path in missing:
        folder, name = posixpath.split(path)
        in_folder = project.workspace.names_in(folder) if folder in project.paths or not folder else []
        siblings = [other for other in in_folder if posixpath.join(folder, other) in project.paths]
        similar = nearest(name, siblings[:500], cutoff=0.7)
        match = next(iter(project.paths.named(name)), similar and posixpath.join(folder, similar))
        remark = "git ignores it" if path in ignored else f"nearest: {match}" if match else "no near match"
        yield f"Not in the repository: {path} ({remark})"
    names = dict.fromkeys(name for role in roles for name in NAME.findall(role.prompt.text) if name in absent)
    if names:
        yield f"In no code file: {', '.join(names)}"
