"""Resolve the names of dependencies, and statements of their versions such as "React 18"."""

import re
from collections.abc import Iterator

from rolegen.core.findings import Related
from rolegen.lint.references.model import (
    ALTERNATIVE,
    BARE_WORD,
    OTHER_PART,
    Evidence,
    Missing,
    Reference,
    is_about_manifest,
)
from rolegen.project.manifest_history import Removal
from rolegen.project.manifests import Manifest, package_key
from rolegen.prose.meaning import STOP_WORDS

# `@scope/name`, or a Go module in backticks.
_SCOPED_NAME = re.compile(r"(?:@[\w-]+|(?<=`)[a-z]+\.[a-z]+(?:/[\w.-]+)*)/[\w.-]*\w")
_RUN_OR_IMPORT = re.compile(r"\b(?:npx|exec|run|import|from) +['\"]?$")
# The text before a version that need not be the project's own.
_OTHER_VERSION = re.compile(r"^\s*>|\b(?:since|from|before|until|compatible with|upgraded?)\W+$", re.IGNORECASE)
_VERSIONED = re.compile(
    r"\b((?:Spring |React )?[A-Z][A-Za-z]+(?:\.js| CSS)?)\**(?: \| |: |[ @])v?(\d{1,2}(?:\.\d+)?)(?:\.[\dx]+)?"
    r"(\+| or (?:later|newer|higher))?(?![\w%/.-]*[\w%/])"
)
_NEXT_WORD = re.compile(r" ([a-z]+)")
_LANGUAGES = ("python", "go", "java", "node")
# For these, the minor version is compared too, as in Python 3.11.
_BY_MINOR = ("python", "go")
_BOUND = re.compile(r"(>=?|\^|~=?|==?)?\s*v?(\d{1,9}(?:\.\d{1,9})?)")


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
    change = evidence.manifests.removal(package, has_version)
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
    return evidence.manifests.removal(package, lambda manifest: package in manifest.packages)


def _resolve_name(evidence: Evidence, reference: Reference) -> Missing | None:
    package, manifests = package_key(reference.text), evidence.manifests
    change = _removal(evidence, package)
    if not change or package in _LANGUAGES:
        return None
    declared = {name for manifest in manifests.current.values() for name in manifest.packages}
    # A folder of that name may be the package itself.
    if package in declared or manifests.may_declare(package) or evidence.paths.named(reference.text):
        return None
    if reference.text.isalpha() and reference.text.islower() and not reference.is_code:
        return None  # A word such as "requests" is not a reference.
    is_marked = reference.is_whole_code_span or (reference.is_code and _RUN_OR_IMPORT.search(reference.before[-20:]))
    doubt = None if is_marked else BARE_WORD
    if reference.context.is_alternative or f"{package}-binary" in declared:
        doubt = ALTERNATIVE
    elif change.path not in manifests.current and not is_about_manifest(reference.role, change.path):
        doubt = OTHER_PART
    explanation = f"is a dependency that was removed from {change.path} in {change.commit}"
    return Missing(reference, reference.text, explanation, change.commit, doubt=doubt)


def resolve(evidence: Evidence) -> Iterator[Missing]:
    for reference, found in evidence.references(_VERSIONED):
        if missing := _resolve_version(evidence, reference, found):
            yield missing
    words = evidence.uses_of(lambda word: _removal(evidence, package_key(word)))
    for reference in (*words, *(reference for reference, _ in evidence.references(_SCOPED_NAME))):
        if missing := _resolve_name(evidence, reference):
            yield missing
