"""Resolve commands that run an npm script, a make or just target, or a package manager."""

import posixpath
import re
from collections.abc import Iterator

from rolegen.core.findings import Place, Related, nearest
from rolegen.lint.references.model import BARE_WORD, OTHER_PART, Evidence, Missing, Reference, is_about_manifest
from rolegen.prose.blocks import SHELL_FENCES

_OPTIONS = r"(?:(?:--filter|--workspace|--prefix|-[CFw]) +\S+ +|-[\w=-]+ +)*"
_TASK = re.compile(rf"\b(npm|pnpm|yarn|bun|make|just) +{_OPTIONS}(run +)?{_OPTIONS}([a-z][\w:.-]*\w)(?![\w:/=<{{*-])")
_FOLDER = re.compile(r"(?:\bcd|--prefix|-C) +([\w./-]+)")
_SAMPLE_FOLDER = re.compile(r"(?:^|/)(?:examples?|samples?|templates?|fixtures?|demos?|vendor)/")
# The text before a command: the start of a line or of a code span, or another command.
_COMMAND_START = re.compile(r"(?:^|[`$;|&])\s*(?:\w+=\S* +)*$")
_LOCK_FILES = (
    {"package-lock.json": "npm", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"},
    {"poetry.lock": "poetry", "Pipfile.lock": "pipenv", "uv.lock": "uv"},
)
_INSTALL = re.compile(r"\b(?:npm|pnpm|yarn|bun|poetry|pipenv|uv)(?= +(?:install|ci|add|sync)\b(?! +-g))")
_MIN_NAME_SIMILARITY = 0.6


def _is_command(reference: Reference) -> bool:
    is_code = reference.is_code or reference.context.language is not None
    return is_code and _COMMAND_START.search(reference.before[-200:]) is not None


def _resolve_task(evidence: Evidence, reference: Reference, program: str, has_run: bool, task: str) -> Missing | None:
    runner, noun = (program, "target") if program in ("make", "just") else ("npm", "script")
    manifests = evidence.manifests
    own = {path: manifest for path, manifest in manifests.current.items() if manifest.runner == runner}
    # The command may run in any folder of the project, unless it names one.
    folders = [folder.strip("./") for folder in _FOLDER.findall(reference.before + reference.text)]
    in_folder = {path: manifest for path, manifest in own.items() if posixpath.dirname(path) in folders}
    own = in_folder or {path: manifest for path, manifest in own.items() if not _SAMPLE_FOLDER.search(path)}
    # `yarn vitest` runs a package's program.
    if manifests.may_declare(task) or any(task in each.tasks or task in each.packages for each in own.values()):
        return None
    if not (has_run or _is_command(reference)) or "--if-present" in reference.text + reference.after:
        return None
    doubt = "an included file may define it" if any(each.may_have_more_tasks for each in own.values()) else None
    if change := manifests.removal(task, lambda manifest: manifest.runner == runner and task in manifest.tasks):
        explanation = f"runs a {noun} that was removed from {change.path} in {change.commit}"
        gained = own[change.path].tasks - change.before.tasks if change.path in own else set()
        if likely := nearest(task, gained, _MIN_NAME_SIMILARITY):
            explanation += f"; the file now has `{likely}`"
        return Missing(reference, reference.text, explanation, change.commit, True, doubt)
    # `yarn run` and `bun run` also run programs and files, and a fence with no language may contain prose.
    needs_task = runner != "npm" or (has_run and program in ("npm", "pnpm"))
    is_code = has_run or reference.is_code or reference.context.language in SHELL_FENCES
    if doubt or not (own and needs_task and is_code):
        return None
    path = min(own, key=len)
    is_meant = in_folder if folders else any(is_about_manifest(reference.role, path) for path in own)
    doubt = None if is_meant else OTHER_PART
    missing = Missing(reference, reference.text, f"runs a {noun} that {path} does not have", None, True, doubt)
    return missing._replace(evidence=Related(Place(path), f"the {noun}s are defined here"))


def _replaced_managers(evidence: Evidence, lock_files: dict[str, str]) -> Iterator[Missing]:
    """Yield the commands that install with a package manager whose lock file was replaced by another's."""
    deleted = evidence.history.deleted_files
    gone = {manager: deleted[name] for name, manager in lock_files.items() if name in deleted}
    used = [manager for name, manager in lock_files.items() if gone and evidence.paths.named(name)]
    for reference, _ in evidence.references(_INSTALL) if used else ():
        if (deletion := gone.get(reference.text)) and reference.text not in used:
            explanation = f"was replaced by `{used[0]}`: {deletion.path} was deleted in {deletion.commit}"
            doubt = None if _is_command(reference) else BARE_WORD
            yield Missing(reference, reference.text, explanation, deletion.commit, doubt=doubt)


def resolve(evidence: Evidence) -> Iterator[Missing]:
    for reference, found in evidence.references(_TASK):
        if missing := _resolve_task(evidence, reference, found[1], bool(found[2]), found[3]):
            yield missing
    for lock_files in _LOCK_FILES:
        yield from _replaced_managers(evidence, lock_files)
