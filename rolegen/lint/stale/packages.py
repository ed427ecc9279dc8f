"""Find mentions of removed dependencies, and of versions that do not match the manifests."""

import re
from collections.abc import Iterator

from rolegen.core.findings import Related
from rolegen.lint.stale.model import Evidence, Mention, Stale, mentions
from rolegen.project.history import Commit

_VERSIONED = re.compile(
    r"\b((?:Spring |React )?[A-Z][A-Za-z]+(?:\.js| CSS)?)\**(?: \| |: |[ @])v?(\d{1,2}(?:\.\d+)?)(?:\.[\dx]+)?"
    r"(\+| or (?:later|newer|higher))?(?![\w%/.-]*[\w%/])"
)
_ALIASES = {
    "tailwind": "tailwindcss",
    "golang": "go",
    "jdk": "java",
    "nestjs": "@nestjs/core",
    "angular": "@angular/core",
}
# For these, the minor version is compared too, as in Python 3.11.
_BY_MINOR = ("python", "go", "spring-boot", "typescript", "django")
_LANGUAGES = ("python", "go", "java", "node")
_BOUND = re.compile(r"(>=?|\^|~=?|==?)?\s*v?(\d+(?:\.\d+)?)")
_MIN_NAME = 4

Number = tuple[int, ...]


def _number(text: str) -> Number:
    return tuple(map(int, text.split(".")))


def _package(written: str) -> str:
    name = written.lower().removesuffix(".js").removesuffix(" css").replace(" ", "-")
    return _ALIASES.get(name, name.removesuffix("js") if name in ("nextjs", "nodejs", "nuxtjs", "vuejs") else name)


def _allows(package: str, asked: str, said: Number, is_minimum: bool) -> bool:
    """Return whether the version that a role states is compatible with the manifest's requirement, `asked`."""
    bound = _BOUND.match(asked)
    if bound is None or "||" in asked:
        return True
    wanted = _number(bound[2])
    depth = min(2 if package in _BY_MINOR or wanted[0] == 0 else 1, len(said), len(wanted))
    said, wanted = said[:depth], wanted[:depth]
    if said > wanted:
        return (bound[1] or "").startswith(">") or (bound[1] == "^" and said[0] == wanted[0])
    # "React 18+" is true of React 19. But "Go 1.21+" is wrong if the project needs a later Go.
    return said == wanted or (is_minimum and package not in _LANGUAGES)


def _contradicted(evidence: Evidence) -> Iterator[Stale]:
    if not evidence.manifests:
        return
    for role in evidence.roles:
        for mention, found in mentions(role, _VERSIONED):
            package, said, is_minimum = _package(found[1]), _number(found[2]), bool(found[3])
            asked = {path: m.packages[package] for path, m in evidence.manifests.items() if m and package in m.packages}
            if not asked or any(_allows(package, version, said, is_minimum) for version in asked.values()):
                continue
            if not mention.context.is_relied_on:
                continue
            path = min(asked, key=len)
            explanation = f"does not match {path}, which requires {asked[path]}"
            past = (entry for entry in evidence.past_manifests if entry[0] == path and package in entry[1].packages)
            commit = next(
                (until for _, old, until in past if _allows(package, old.packages[package], said, is_minimum)), None
            )
            if commit or evidence.provenance.is_repo_specific(role):
                explanation += f" since {commit}" if commit else ""
                yield Stale(
                    role, mention.place, f"{found[1]} {found[2]}", explanation, evidence=_line(evidence, path, package)
                )


def _line(evidence: Evidence, path: str, package: str) -> Related | None:
    source = evidence.project.workspace.try_read(path)
    if source is None:
        return None
    found = re.search(
        rf"""(?:^|["'\s]|requires-){re.escape(package)}(?=["']? ?[:=<>~^[]| \d)""", source.text, re.MULTILINE | re.I
    )
    return Related(source.place_at(found.end() - len(package)) if found else source.place(), "the manifest")


def _spellings(package: str) -> set[str]:
    return {package, package.removeprefix("python-")}


def _is_a_name(mention: Mention) -> bool:
    """Return whether the text marks a word such as `requests` as a name, rather than using it as plain English."""
    text = mention.text
    return bool(re.search(r"[@/-]|[a-z][A-Z]|^[A-Z]{4}", text)) or mention.is_quoted or _is_capitalised(mention)


def _is_capitalised(mention: Mention) -> bool:
    """Return whether the word is capitalised in the middle of a sentence that is not a heading."""
    text = mention.excerpt.text
    before = text[text.rfind("\n", 0, mention.start) + 1 : mention.start]
    return (
        mention.text[0].isupper() and re.search(r"(?:\b[a-z]+|[,+(]|:\**) ?$", before) is not None and "#" not in before
    )


def _dropped(evidence: Evidence) -> Iterator[Stale]:
    if not evidence.manifests or None in evidence.manifests.values():
        return
    current = " ".join(name for manifest in evidence.manifests.values() if manifest for name in manifest.packages)
    gone: dict[str, tuple[str, Commit]] = {}
    for path, manifest, until in evidence.past_manifests:
        for name in {spelling for package in manifest.packages for spelling in _spellings(package)}:
            if len(name) >= _MIN_NAME and name not in current and name not in _LANGUAGES:
                gone.setdefault(name, (path, until))
    if not gone:
        return
    pattern = re.compile(rf"(?<![\w./@-])(?:{'|'.join(map(re.escape, gone))})(?![\w/-]|\.\w)", re.IGNORECASE | re.ASCII)
    for role in evidence.roles:
        for mention, _ in mentions(role, pattern):
            path, commit = gone[mention.text.lower()]
            if not _is_a_name(mention) or not mention.context.is_relied_on:
                continue
            if evidence.provenance.said_before(role, mention.text, commit) or evidence.provenance.is_repo_specific(
                role
            ):
                explanation = f"is a dependency that was removed from {path} in {commit}"
                yield Stale(role, mention.place, mention.text, explanation)


def find(evidence: Evidence) -> Iterator[Stale]:
    yield from _contradicted(evidence)
    yield from _dropped(evidence)
