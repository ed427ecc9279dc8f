"""Find mentions of scripts and make targets that no longer exist, and of package managers that were replaced."""

import re
from collections.abc import Iterator

from rolegen.core.findings import Place, Related, nearest
from rolegen.lint.stale.model import Evidence, Stale, mentions

_TASK = re.compile(r"\b(npm|pnpm|yarn|bun|make|just) +(run +)?([a-z][\w:.-]*\w)(?![\w:/=<{*-])")
_LOCK_FILES = {
    "npm": ("package-lock.json",),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "poetry": ("poetry.lock",),
    "pipenv": ("Pipfile.lock",),
    "uv": ("uv.lock",),
}
_FAMILIES = (("npm", "pnpm", "yarn", "bun"), ("poetry", "pipenv", "uv"))
_MANAGER = re.compile(rf"\b({'|'.join(_LOCK_FILES)})(?= +(?:run|install|ci|add|test|build|dev|lint|sync)\b(?! +-g))")
_MIN_NAME_SIMILARITY = 0.6


def _missing_tasks(evidence: Evidence) -> Iterator[Stale]:
    if None in evidence.manifests.values() or not (evidence.manifests or evidence.past_manifests):
        return
    for role in evidence.roles:
        for mention, found in mentions(role, _TASK):
            runner = "npm" if found[1] in _FAMILIES[0] else found[1]
            task, current = found[3], evidence.manifests
            noun = "script" if runner == "npm" else "target"
            own = {path: manifest for path, manifest in current.items() if manifest and manifest.runner == runner}
            if any(m.may_have_more_tasks or task in m.tasks or task in m.packages for m in own.values()):
                continue
            is_code = mention.is_quoted or mention.context.language is not None
            if not (is_code or found[2]) or not mention.context.is_relied_on:
                continue
            past = (entry for entry in evidence.past_manifests if entry[1].runner == runner and task in entry[1].tasks)
            path, before, commit = next(past, (None, None, None))
            if path and before and commit:
                gained = own[path].tasks - before.tasks if path in own else set()
                explanation = f"runs a {noun} that was removed from {path} in {commit}"
                if likely := nearest(task, gained, _MIN_NAME_SIMILARITY):
                    explanation += f"; the file now has `{likely}`"
                yield Stale(role, mention.place, mention.text, explanation)
            elif own and (found[2] or runner != "npm") and evidence.provenance.is_repo_specific(role):
                path = min(own, key=len)
                explanation = f"runs a {noun} that {path} does not have"
                yield Stale(
                    role,
                    mention.place,
                    mention.text,
                    explanation,
                    evidence=Related(Place(path), f"the {noun}s are defined here"),
                )


def _replaced_managers(evidence: Evidence) -> Iterator[Stale]:
    """Yield the mentions of a package manager whose lock file was deleted, if the project has another's."""
    if not any(lock in evidence.history.deleted_files for locks in _LOCK_FILES.values() for lock in locks):
        return
    names = {path.rpartition("/")[2] for path in evidence.files}
    used = [manager for manager, locks in _LOCK_FILES.items() if names.intersection(locks)]
    for role in evidence.roles:
        for mention, _ in mentions(role, _MANAGER):
            manager = mention.text
            others = [other for family in _FAMILIES if manager in family for other in family if other in used]
            gone = next(filter(None, map(evidence.history.deleted_files.get, _LOCK_FILES[manager])), None)
            if not gone or not others or manager in used or others[0] in role.prompt.text.split():
                continue
            if mention.context.is_relied_on and evidence.provenance.said_before(role, manager, gone.commit):
                explanation = f"was replaced by `{others[0]}`: {gone.path} was deleted in {gone.commit}"
                yield Stale(role, mention.place, manager, explanation)


def find(evidence: Evidence) -> Iterator[Stale]:
    yield from _missing_tasks(evidence)
    yield from _replaced_managers(evidence)
