"""Scripts and make targets that a manifest no longer has, and package managers that the project has left."""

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
_SLIP_LIKENESS = 0.6


def _missing_tasks(evidence: Evidence) -> Iterator[Stale]:
    if None in evidence.manifests.values() or not (evidence.manifests or evidence.past_manifests):
        return
    for role in evidence.roles:
        for mention, found in mentions(role, _TASK):
            runner = "npm" if found[1] in _FAMILIES[0] else found[1]
            task, current = found[3], evidence.manifests
            own = {path: manifest for path, manifest in current.items() if manifest and manifest.runner == runner}
            if any(m.is_open or task in m.tasks or task in m.packages for m in own.values()):
                continue
            is_code = mention.is_quoted or mention.stance.language is not None
            if not (is_code or found[2]) or not mention.stance.is_relied_on:
                continue
            past = (entry for entry in evidence.past_manifests if entry[1].runner == runner and task in entry[1].tasks)
            path, before, commit = next(past, (None, None, None))
            if path and before and commit:
                gained = own[path].tasks - before.tasks if path in own else set()
                fate = f"runs a task that left {path} in {commit}"
                if likely := nearest(task, gained, _SLIP_LIKENESS):
                    fate += f"; it now has `{likely}`"
                yield Stale(role, mention.place, mention.text, fate)
            elif own and (found[2] or runner != "npm") and evidence.provenance.is_repo_specific(role):
                path = min(own, key=len)
                fate = f"runs a task that {path} does not have"
                yield Stale(role, mention.place, mention.text, fate, evidence=Related(Place(path), "the tasks"))


def _left_managers(evidence: Evidence) -> Iterator[Stale]:
    """The project's lock file for one is gone, and it has another's."""
    if not any(lock in evidence.history.deleted_files for locks in _LOCK_FILES.values() for lock in locks):
        return
    names = {path.rpartition("/")[2] for path in evidence.files}
    used = [manager for manager, locks in _LOCK_FILES.items() if names.intersection(locks)]
    for role in evidence.roles:
        for mention, _ in mentions(role, _MANAGER):
            left = mention.text
            rivals = [other for family in _FAMILIES if left in family for other in family if other in used]
            gone = next(filter(None, map(evidence.history.deleted_files.get, _LOCK_FILES[left])), None)
            if not gone or not rivals or left in used or rivals[0] in role.prompt.text.split():
                continue
            if mention.stance.is_relied_on and evidence.provenance.said_before(role, left, gone.commit):
                yield Stale(role, mention.place, left, f"gave way to `{rivals[0]}`: {gone.commit} deleted {gone.path}")


def find(evidence: Evidence) -> Iterator[Stale]:
    yield from _missing_tasks(evidence)
    yield from _left_managers(evidence)
