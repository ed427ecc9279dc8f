"""Resolve commands that run an npm script, a make or just target, or a package manager."""

import re
from collections.abc import Iterator

from rolegen.core.findings import Place, Related, nearest
from rolegen.lint.stale.model import BARE_WORD, Evidence, Missing, Reference
from rolegen.prose.blocks import SHELL_FENCES

_TASK = re.compile(r"\b(npm|pnpm|yarn|bun|make|just) +(run +)?([a-z][\w:.-]*\w)(?![\w:/=<{*-])")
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
    if manifests.may_declare(task) or any(manifest.may_run(task) for manifest in own.values()):
        return None
    if not (has_run or _is_command(reference)):
        return None
    if change := manifests.removal(task, lambda manifest: manifest.runner == runner and task in manifest.tasks):
        explanation = f"runs a {noun} that was removed from {change.path} in {change.commit}"
        gained = own[change.path].tasks - change.before.tasks if change.path in own else set()
        if likely := nearest(task, gained, _MIN_NAME_SIMILARITY):
            explanation += f"; the file now has `{likely}`"
        return Missing(reference, reference.text, explanation, change.commit, is_specific=True)
    # `yarn run` and `bun run` also run programs and files, and a fence with no language may contain prose.
    needs_task = runner != "npm" or (has_run and program in ("npm", "pnpm"))
    if not (own and needs_task and (has_run or reference.is_code or reference.context.language in SHELL_FENCES)):
        return None
    path = min(own, key=len)
    defined = Related(Place(path), f"the {noun}s are defined here")
    doubt = "it may run in another project" if "cd " in reference.before else None
    return Missing(
        reference, reference.text, f"runs a {noun} that {path} does not have", None, True, doubt, None, defined
    )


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
