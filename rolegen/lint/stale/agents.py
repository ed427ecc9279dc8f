"""Find mentions of roles, skills and slash commands that were deleted or renamed."""

import re
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core.findings import Place
from rolegen.lint.stale.model import Evidence, Mention, Stale, mentions

_DEFINITION = re.compile(
    r"(?:^|/)(?:(agents|commands)/(?:[\w-]+/)?([\w-]+)\.(?:md|mdc|toml)|(skills)/(?:[\w-]+/)?([\w-]+)(?:/SKILL)?\.md)$"
)
_KINDS = {"agents": "role", "commands": "command", "skills": "skill"}
_CALLED = re.compile(r"[`*\s]*(?:sub-?)?(?:agent|role|skill|command)", re.IGNORECASE)


def _defined(path: str) -> tuple[str, str] | None:
    """Return the kind and the name of the role, skill or command that a file defines, judging by its path."""
    found = _DEFINITION.search(path) if path.startswith((".", *_KINDS)) else None
    if found is None:
        return None
    if path.endswith("/SKILL.md"):
        return "skill", path.split("/")[-2]
    return _KINDS[found[1] or found[3]], found[2] or found[4]


def _is_a_name(mention: Mention, kind: str) -> bool:
    """Return whether the text marks a word such as `tester` as a name, rather than using it as plain English."""
    text = mention.excerpt.text
    before, after = text[mention.start - 1 : mention.start], text[mention.end : mention.end + 20]
    if before in ("/", "@") or _CALLED.match(after):
        return "-" in mention.text or before in ("/", "@", "`")
    is_marked = before in ("`", "*", '"') and after.startswith(before)
    if kind == "role" and before == "`" and is_marked:
        return True
    return "-" in mention.text and (is_marked or kind == "role")


def _preloaded_skills(role: RoleFile) -> Iterator[tuple[str, Place]]:
    headers = role.declared.extras.values() if role.declared else [role.values]
    for header in headers:
        skills = header.get("skills")
        for name in re.findall(r"[\w:-]+", str(skills or "")):
            first = role.place("skills").line if not role.declared else role.place().line
            lines = enumerate(role.source.lines[first - 1 :], first)
            number, line = next(((number, line) for number, line in lines if name in line), (first, ""))
            yield name, role.source.place(number, max(line.find(name), 0) + 1, len(name))


def find(evidence: Evidence) -> Iterator[Stale]:
    history = evidence.history
    gone: dict[str, tuple[str, str]] = {}
    for path in sorted(history.deleted_files, key=lambda path: history.deleted_files[path].commit, reverse=True):
        if defined := _defined(path):
            gone[defined[1]] = defined[0], path
    if not gone:
        return
    existing = {defined[1] for path in evidence.files if (defined := _defined(path))}
    existing |= {role.name for role in evidence.roles}
    gone = {name: entry for name, entry in gone.items() if name not in existing and name != "README"}
    pattern = re.compile(rf"(?<![\w.:-])(?<!\w/)(?:{'|'.join(map(re.escape, gone)) or '(?!)'})(?![\w/-]|\.\w)")
    found = []
    for role in evidence.roles:
        found += [(role, name, place) for name, place in _preloaded_skills(role) if name in gone]
        for mention, _ in mentions(role, pattern):
            if _is_a_name(mention, gone[mention.text][0]) and mention.context.is_relied_on:
                found.append((role, mention.text, mention.place))
    moves = history.successors({gone[name][1] for _, name, _ in found})
    for role, name, place in found:
        kind, path = gone[name]
        commit, successor = history.deleted_files[path].commit, _defined(moves.get(path, ""))
        if successor:
            explanation = f"is a {kind} that was renamed to `{successor[1]}` in {commit}"
            yield Stale(role, place, name, explanation, (name, successor[1]))
        else:
            yield Stale(role, place, name, f"is a {kind} that was removed in {commit}")
