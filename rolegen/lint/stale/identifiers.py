"""Find mentions of identifiers and versioned values that the code no longer contains."""

import re
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.lint.stale.model import Evidence, Mention, Stale, mentions
from rolegen.project.codebase import Codebase, Terms
from rolegen.project.history import Revision
from rolegen.project.layout import is_client_config

# snake_case, camelCase and PascalCase with two parts or more: one word alone is too often plain English.
_NAME = re.compile(
    r"(?<![\w/-])[A-Za-z](?:[A-Za-z\d]*+(?:_[A-Za-z\d]++)++|[a-z\d]++(?:[A-Z][a-z\d]++)++)"
    r"(?![\w/-]|\.(?:md|py|tsx?|jsx?|json)\b)",
    re.ASCII,
)
# A model's id, a versioned address, and a local port.
_VALUE = re.compile(
    r"(?<![\w.-])(?:[a-z]{3,}+(?:-[a-z]++)?-\d[\d.]*+o?(?:-[a-z\d]+)+|[a-z\d-]++(?:\.[a-z\d-]++)++/v\d+(?:\.\d+)?)"
    r"(?![\w-]|\.\w)|(?<=localhost:)\d{4,5}\b"
)
_DEFINITIONS = (
    r"\b(?:def|class|function|func(?: \([^)]*\))?|fn|fun|interface|type|struct|enum|trait|model) +NAME\b",
    r"(?:^|export )const NAME\b",
    r"(?i:create table(?: if not exists)?) +(?:\w+\.)?[\"`]?NAME\b",
    r"^\s*(?!return|await|new|else)(?:[\w<>\[\]?,]+ )+NAME\(.*(?:\{|\()\s*$",  # a method
)
_SETTINGS = (r"^[\s#]*(?:export )?NAME ?[=:]", r"""env(?:iron)?(?:\.get)?[.(\[]["']?NAME\b""")
_MIN_LENGTH = 7
_MAX_LINE = 300

Named = tuple[RoleFile, Mention]


def _is_defined_in(term: str, data: bytes) -> bool:
    """Return whether this file defines the term. A library's name stays valid when the project stops using it."""
    if term.isdigit():
        return re.search(rf"(?i:port|localhost)\W{{1,4}}{term}\b".encode(), data) is not None
    if not _NAME.fullmatch(term):
        return True
    forms = _DEFINITIONS + _SETTINGS if term.isupper() else _DEFINITIONS
    pattern = re.compile("|".join(forms).replace("NAME", term).encode())
    return any(pattern.search(line[:_MAX_LINE]) for line in data.split(b"\n") if term.encode() in line)


def _is_defined_in_prompt(role: RoleFile, term: str) -> bool:
    """Return whether the role's sample code defines the name."""
    return any(f"{word} {term}" in role.prompt.text for word in ("const", "let", "def", "function", "class", "private"))


def _named(role: RoleFile) -> list[Named]:
    names = [mention for mention, _ in mentions(role, _NAME) if len(mention.text) >= _MIN_LENGTH]
    return [(role, mention) for mention in names + [mention for mention, _ in mentions(role, _VALUE)]]


def _last_definitions(code: Codebase, wanted: set[str], revisions: list[Revision]) -> dict[str, Revision]:
    terms = Terms(wanted)
    found: dict[str, Revision] = {}
    for revision, data in code.earlier_contents(revisions):
        defined = {term for term in terms.found_in(data) if _is_defined_in(term.decode(), data)}
        found |= {term.decode(): revision for term in defined}
        terms.drop(defined)
        if not terms:
            break
    return found


def _removed(evidence: Evidence, code: Codebase, missing: list[Named], revisions: list[Revision]) -> Iterator[Stale]:
    removals = code.removals(_last_definitions(code, {mention.text for _, mention in missing}, revisions))
    for role, mention in missing:
        gone = removals.get(mention.text)
        if gone is None:
            continue
        just_after = gone.commit._replace(age=gone.commit.age - 1)  # the same commit may have added the role
        if evidence.provenance.is_repo_specific(role) or evidence.provenance.said_before(
            role, mention.text, just_after
        ):
            explanation = f"is no longer in the code: it was removed from {gone.path} in {gone.commit}"
            yield Stale(role, mention.place, mention.text, explanation)


def _other_versions(code: Codebase, missing: list[Named]) -> Iterator[Stale]:
    """Yield the mentions of a model id or an address that the code has in another version."""
    patterns = {mention.text: _in_any_version(mention.text) for _, mention in missing}
    used = code.first_matches(set(patterns.values()))
    for role, mention in missing:
        if found := used.get(patterns[mention.text]):
            path, value = found
            if value not in role.prompt.text:
                yield Stale(role, mention.place, mention.text, f"is not in the code: {path} has `{value}`")


def _in_any_version(value: str) -> str:
    return r"\d[\d.]*".join(map(re.escape, re.split(r"\d[\d.]*", value))) + r"(?![\w-])"


def find(evidence: Evidence) -> Iterator[Stale]:
    history = evidence.history
    if all(map(is_client_config, evidence.files)) and not history.deleted_files:
        return
    own_files = {source.path for role in evidence.roles for source in role.sources}
    code = Codebase(
        evidence.project.workspace, evidence.files, history, lambda path: is_client_config(path) or path in own_files
    )
    written = [revision.commit for path in own_files for revision in history.revisions.get(path, ())]
    revisions = code.replaced_since(written)
    roles = [role for role in evidence.roles if revisions or evidence.provenance.is_repo_specific(role)]
    named = [entry for role in roles for entry in _named(role)]
    absent = code.absent({mention.text for _, mention in named})
    missing = [(role, mention) for role, mention in named if mention.text in absent]
    missing = [(role, m) for role, m in missing if not _is_defined_in_prompt(role, m.text) and m.context.is_relied_on]
    if missing:
        yield from _removed(evidence, code, missing, revisions)
    versioned = [
        (role, m)
        for role, m in missing
        if evidence.provenance.is_repo_specific(role) and not m.text.isalnum() and _VALUE.fullmatch(m.text)
    ]
    yield from _other_versions(code, versioned)
