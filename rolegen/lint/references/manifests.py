"""Resolve what a manifest declares: dependencies, their versions such as "React 18", scripts and targets."""

import posixpath
import re
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Place, Related, nearest
from rolegen.core.regex import regex
from rolegen.lint.references.model import ALTERNATIVE, BARE_WORD, Evidence, Missing, Reference
from rolegen.project.manifest_history import Removal
from rolegen.project.manifests import Manifest, package_key
from rolegen.prose.blocks import SHELL_FENCES
from rolegen.prose.meaning import STOP_WORDS

_OTHER_PART = "it may be about another part of the project"
# `@scope/name`, or a Go module in backticks.
_SCOPED_NAME = regex(r"(?:@[\w-]+|(?<=`)[a-z]+\.[a-z]+(?:/[\w.-]+)*)/[\w.-]*\w")
_RUN_OR_IMPORT = regex(r"\b(?:npx|exec|run|import|from) +['\"]?$")
# The text before a version that need not be the project's own.
_OTHER_VERSION = regex(r"^\s*>|\b(?:since|from|before|until|compatible with|upgraded?)\W+$", re.IGNORECASE)
_VERSIONED = regex(
    r"\b((?:Spring |React )?[A-Z][A-Za-z]+(?:\.js| CSS)?)\**(?: \| |: |[ @])v?(\d{1,2}(?:\.\d+)?)(?:\.[\dx]+)?"
    r"(\+| or (?:later|newer|higher))?(?![\w%/.-]*[\w%/])"
)
_NEXT_WORD = regex(r" ([a-z]+)")
_LANGUAGES = ("python", "go", "java", "node")
# For these, the minor version is compared too, as in Python 3.11.
_BY_MINOR = ("python", "go")
_BOUND = regex(r"(>=?|\^|~=?|==?)?\s*v?(\d{1,9}(?:\.\d{1,9})?)")
_OPTIONS = r"(?:(?:--filter|--workspace|--prefix|-[CFw]) +\S+ +|-[\w=-]+ +)*"
_TASK = regex(rf"\b(npm|pnpm|yarn|bun|make|just) +{_OPTIONS}(run +)?{_OPTIONS}([a-z][\w:.-]*\w)(?![\w:/=<{{*-])")
_FOLDER = regex(r"(?:\bcd|--prefix|-C) +([\w./-]+)")
_SAMPLE_FOLDER = regex(r"(?:^|/)(?:examples?|samples?|templates?|fixtures?|demos?|vendor)/")
# The text before a command: the start of a line or of a code span, or another command.
_COMMAND_START = regex(r"(?:^|[`$;|&])\s*(?:\w+=\S* +)*$")
_LOCK_FILES = (
    {"package-lock.json": "npm", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"},
    {"poetry.lock": "poetry", "Pipfile.lock": "pipenv", "uv.lock": "uv"},
)
_INSTALL = regex(r"\b(?:npm|pnpm|yarn|bun|poetry|pipenv|uv)(?= +(?:install|ci|add|sync)\b(?! +-g))")
_MIN_NAME_SIMILARITY = 0.6


def _is_about_manifest(role: RoleFile, path: str) -> bool:
    """Return whether a manifest is at the project's root, or the role names the folder that it is in."""
    folder = posixpath.basename(posixpath.dirname(path))
    return not folder or folder.lower() in f"{role.name} {role.description} {role.prompt.text}".lower()


def _allows(package: str, asked: str, stated: str, is_minimum: bool) -> bool:
    """Return whether the version that a role states is compatible with the manifest's requirement, `asked`."""
    bound = _BOUND.match(asked)
    if bound is None or "||" in asked:
        return True
    said, wanted = ([int(part[:9]) for part in text.split(".")] for text in (stated, bound[2]))
    depth = min(2 if package in _BY_MINOR or wanted[0] == 0 else 1, len(said), len(wanted))
    said, wanted = said[:depth], wanted[:depth]
    if said > wanted:
        return (bound[1] or "").startswith(">") or (bound[1] == "^" and said[0] == wanted[0])
    # "React 18+" is true of React 19, and "Node 20+" of a project whose `.nvmrc` says 22.
    # But "Go 1.21+" is wrong if the project requires a later Go.
    needs_later_language = package in _LANGUAGES and bool(bound[1])
    return said == wanted or (is_minimum and not needs_later_language)


def _resolve_version(evidence: Evidence, reference: Reference, found: re.Match[str]) -> Missing | None:
    package = found[1].lower().removesuffix(".js").replace(" css", "css").replace(" ", "-")

    def has_version(manifest: Manifest) -> bool:
        return package in manifest.packages and _allows(package, manifest.packages[package], found[2], bool(found[3]))

    current = {path: manifest for path, manifest in evidence.manifests.current.items() if package in manifest.packages}
    if not current or any(map(has_version, current.values())):
        return None
    change = evidence.manifests.removal(package, has_version, is_version=True)
    path = change.path if change and change.path in current else min(current, key=len)
    explanation = f"does not match {path}, which requires {current[path].packages[package]}"
    explanation += f" since {change.commit}" if change else ""
    is_doubtful = reference.context.language is not None or _OTHER_VERSION.search(reference.before)
    doubt = "it may be a sample, or about an earlier version" if is_doubtful else None
    next_word = _NEXT_WORD.match(reference.after)
    if next_word and next_word[1] not in STOP_WORDS and not change:  # as in "Next 2 months"
        doubt = "the number may not be a version"
    line = Related(evidence.manifests.place_of(package, path), "the manifest")
    return Missing(reference, f"{found[1]} {found[2]}", explanation, change and change.commit, True, doubt, None, line)


def _removal(evidence: Evidence, package: str) -> Removal | None:
    manifests = evidence.manifests
    if package not in manifests.removed_words or package in manifests.packages or package in _LANGUAGES:
        return None
    return manifests.removal(package, lambda manifest: package in manifest.packages)


def _resolve_name(evidence: Evidence, reference: Reference) -> Missing | None:
    package, manifests = package_key(reference.text), evidence.manifests
    change = _removal(evidence, package)
    if not change:
        return None
    # A folder of that name may be the package itself.
    if manifests.may_declare(package) or evidence.paths.named(reference.text):
        return None
    if reference.text.isalpha() and reference.text.islower() and not reference.is_code:
        return None  # A word such as "requests" is not a reference.
    is_marked = reference.is_whole_code_span or (reference.is_code and _RUN_OR_IMPORT.search(reference.before[-20:]))
    doubt = None if is_marked else BARE_WORD
    if reference.context.is_alternative or f"{package}-binary" in manifests.packages:
        doubt = ALTERNATIVE
    elif change.path not in manifests.current and not _is_about_manifest(reference.role, change.path):
        doubt = _OTHER_PART
    explanation = f"is a dependency that was removed from {change.path} in {change.commit}"
    return Missing(reference, reference.text, explanation, change.commit, doubt=doubt)


def resolve_packages(evidence: Evidence) -> Iterator[Missing]:
    for reference, found in evidence.references(_VERSIONED):
        if missing := _resolve_version(evidence, reference, found):
            yield missing
    words = evidence.uses_of(lambda word: _removal(evidence, package_key(word)))
    for reference in (*words, *(reference for reference, _ in evidence.references(_SCOPED_NAME))):
        if missing := _resolve_name(evidence, reference):
            yield missing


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
    is_meant = in_folder if folders else any(_is_about_manifest(reference.role, path) for path in own)
    doubt = None if is_meant else _OTHER_PART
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


def resolve_tasks(evidence: Evidence) -> Iterator[Missing]:
    for reference, found in evidence.references(_TASK):
        if missing := _resolve_task(evidence, reference, found[1], bool(found[2]), found[3]):
            yield missing
    for lock_files in _LOCK_FILES:
        yield from _replaced_managers(evidence, lock_files)
