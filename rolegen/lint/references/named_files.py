"""Resolve what a file defines by its path: a role, a skill, a slash command, or a route of a web framework."""

import re
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt
from rolegen.lint.references.model import BARE_WORD, Evidence, Missing, Reference
from rolegen.project.roles import SpecRole

_DEFINITION = regex(r"(?:^|/)(agent|command|skill)s/(?:[\w-]+/)*?([\w-]+)(?:/SKILL|\.agent)?\.(?:md|mdc|toml)$")
_NOUN = r"(?:(?:sub-?)?agent|role|skill|command)s?"
_NOUN_BEFORE = regex(rf"\b{_NOUN}[\s`*:\"(]*$", re.IGNORECASE)
_HANDS_OVER = regex(r"\b(?:(?:hand|delegate|give|send)\b[^.]* to|spawn|ask) `$", re.IGNORECASE)
_ADDRESS_AFTER = regex(r"[\s`]*(?:endpoint|route|page|path|url)", re.IGNORECASE)
_NOUN_AFTER = regex(rf"[\s`*\"]*{_NOUN}\b", re.IGNORECASE)
_ROUTE_FILE = regex(r"(?:^|/)(?:app|routes)(/.+)/\+?(?:page|route|server)\.\w+$")
_GROUP = regex(r"/(?:\([^/]*\)|\[(?:locale|lang)\])")
_PARAMETER = regex(r"\[[^/]*\]|:\w+|\{\w+\}|<\w+>")
_ADDRESS = regex(r"(?<=[\s`(])/[a-z][\w/:{}<>\[\]-]*(?![\w.*/-]*[\w*])")


def _defined(path: str) -> tuple[str, str] | None:
    """Return the name and the kind of the role, skill or command that a file defines, judging by its path."""
    found = _DEFINITION.search(path) if path.startswith((".", "agents/", "commands/", "skills/")) else None
    is_skill_document = found and found[1] == "skill" and found[0].strip("/").count("/") > 1 and "/SKILL." not in path
    if found is None or is_skill_document or found[2] == "README":
        return None
    return found[2], found[1].replace("agent", "role")


@cached
def _defined_names(files: tuple[str, ...]) -> list[str]:
    return [defined[0] for path in files if (defined := _defined(path))]


def _preloaded_skills(role: RoleFile) -> Iterator[Reference]:
    """Yield the entries of the header's `skills`."""
    headers = role.definition.extras.values() if isinstance(role, SpecRole) else [role.values]
    for header in headers:
        for name in re.findall(r"[\w:-]+", str(header.get("skills") or "")):
            first_line = role.place().line if isinstance(role, SpecRole) else role.place("skills").line
            yield Reference(role, name, 0, Excerpt(name, role.source, first_line))


def _doubt(reference: Reference, kind: str) -> str | None:
    """Return None if the text uses the word as the name of a role, a skill or a command."""
    if reference.before.endswith(("/", "@")):
        return "it may be an address" if _ADDRESS_AFTER.match(reference.after) else None
    is_marked = reference.is_code or reference.before.endswith(("**", '"'))
    has_noun = _NOUN_BEFORE.search(reference.before[-20:]) or _NOUN_AFTER.match(reference.after)
    if has_noun and (is_marked or "-" in reference.text):
        return None
    is_name = "-" in reference.text or _HANDS_OVER.search(reference.before[-60:])
    if not (reference.is_whole_code_span and is_name):
        return BARE_WORD
    # A skill or a command is often named after its subject, so the text must also say which is meant.
    return None if kind == "role" or kind in f"{reference.context.lead} {reference.context.heading}" else BARE_WORD


def resolve_roles(evidence: Evidence) -> Iterator[Missing]:
    deletions = sorted(evidence.history.deleted_files.values(), reverse=True)
    gone = {defined[0]: (defined[1], deletion) for deletion in deletions if (defined := _defined(deletion.path))}
    for name in (*_defined_names(evidence.files), *(role.name.lstrip("@") for role in evidence.project.roles)):
        gone.pop(name, None)
    if not gone:
        return
    skills = [skill for role in evidence.project.roles for skill in _preloaded_skills(role) if skill.text in gone]
    words = list(evidence.uses_of(gone.get, shipped=True))
    moves = evidence.history.successors({gone[reference.text][1].path for reference in skills + words})
    for reference in skills + words:
        name = reference.text
        kind, deletion = gone[name]
        doubt = None if reference in skills else _doubt(reference, kind)
        if doubt and not reference.is_whole_code_span and "-" not in name:
            continue  # A word such as "test" is not a reference.
        successor = _defined(moves.get(deletion.path, ""))
        if not successor and evidence.project.is_loose(reference.role):
            doubt = doubt or "it may be in another plugin"
        if kind == "skill" and reference not in skills and evidence.paths.named(f"{name}.md"):
            doubt = doubt or f"it may mean the document `{name}.md`"
        change = f"renamed to `{successor[0]}`" if successor else "removed"
        explanation = f"is a {kind} that was {change} in {deletion.commit}"
        missing = Missing(reference, name, explanation, deletion.commit, not doubt, doubt, successor and successor[0])
        yield missing if successor else missing._replace(cause=f"each {kind} removed in {deletion.commit}")


def _route(path: str) -> str | None:
    found = _ROUTE_FILE.search(path) if "app/" in path or "routes/" in path else None
    return _PARAMETER.sub("*", _GROUP.sub("", found[1])) if found else None


def resolve_routes(evidence: Evidence) -> Iterator[Missing]:
    deletions = sorted(evidence.history.deleted_files.values(), reverse=True)
    gone = {route: deletion for deletion in deletions if (route := _route(deletion.path))}
    if not gone:
        return
    existing = set(filter(None, map(_route, evidence.files)))
    for reference, _ in evidence.references(_ADDRESS):
        route = _PARAMETER.sub("*", reference.text).rstrip("/")
        if route in gone and not any(f"{other}/".startswith(f"{route}/") for other in existing):
            deletion = gone[route]
            explanation = f"is a route that no longer exists: {deletion.path} was deleted in {deletion.commit}"
            yield Missing(reference, reference.text, explanation, deletion.commit)
