"""Check a model's reply, and put the findings that hold into the store."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rolegen.agents.factcheck.brief import MIN_SHARED_LINE
from rolegen.agents.replies import parse_reply
from rolegen.clients.base import RoleFile
from rolegen.clients.config import array
from rolegen.core.findings import clip
from rolegen.core.regex import regex
from rolegen.guard.kernel.git import head_commit, untracked_files
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.evidence import (
    DISTINCT_QUOTE_CHARS,
    EvidenceChecker,
    EvidenceError,
    Quoted,
    find_quote,
    texts_of,
)
from rolegen.lint.claims.store import Claim, Store, parse_claim
from rolegen.project.model import Project

# An object with one of these keys is about a place, whatever it calls the rest.
_PLACE_KEYS = frozenset({"line", "absent_path", "absent_text"})
_PATH_KEYS = ("path", "file")
_JSON_KEY = regex(r'"\w+"\s*:')
# A key of a finding in another notation: `'quote': …`, `- **Quote:** …`, `quote = …`, `<quote>`, `| Quote |`.
_OTHER_KEY = regex(r"(?:^|[{,|<-])\W{0,6}quote\W{0,3}[:=|>]", re.IGNORECASE)
# A place in prose or in a table: `dev.md:7`, `dev.md, line 7`, `| dev.md | 7 |`.
_PLACE = regex(r"(?<![\w.-])([\w.-]+\.[a-z]+)[`*)]*(?::|#L| *\| *|\W{1,3}(?:at |on )?[Ll]ines? )(\d{1,9})")
# A word, or one character of punctuation or of a script that has no spaces.
_TOKEN = regex(r"[^\s,;|\u3000-\u9fff\uff00-\uffef]+|\S")
_CLAUSE_ENDS = tuple(",;|.:!?\u3001\u3002\uff0c")
_MIN_QUOTE_WORDS = 3


@dataclass
class CheckedReply:
    kept: list[Claim] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    """For each finding that was dropped, its place and the reason."""
    doubtful_roles: set[str] = field(default_factory=set)
    """The roles that may have a finding that could not be read, or that had only findings that were dropped."""
    read: set[str] = field(default_factory=set)
    """The labels of the roles that it says it read to the end."""


def check_reply(project: Project, text: str) -> CheckedReply:
    records, summaries = parse_reply(text)
    reply = CheckedReply(read={str(label) for each in (*summaries, *records) for label in array(each, "read")})
    records += [each for each in summaries if "read" not in each and _is_about_a_place(project, each)]

    def drop(record: dict[str, Any], error: ValueError) -> set[str]:
        """Report a finding as dropped, and return the roles that it may be about."""
        place = f"{clip(str(record.get('path')))}:{clip(str(record.get('line')))}"
        reply.dropped.append(f"{place}: {error}" if record else "a finding is not valid JSON")
        return {role.name for role in roles_in(project, record.get("path")) or project.roles}

    located: list[tuple[Claim, dict[str, Any]]] = []
    # A reader that searches the role files also meets those that are retired or do not load.
    unused = {file.source.path for file in project.files} - project.generated
    unused -= {source.path for role in project.roles for source in role.sources}
    for record in records:
        if str(record.get("path")) in unused:
            drop(record, ValueError("that file is not a role in use"))
            continue
        try:
            located.append((_locate(project, record), record))
        except ValueError as error:
            reply.doubtful_roles |= drop(record, error)
    # A finding will be committed, and must not name a file that may be the user's own.
    untracked = untracked_files(project.root) if head_commit(project.root) else set()
    untracked -= {*project.guidelines.sources, *(source.path for role in project.roles for source in role.sources)}
    checker = EvidenceChecker(project, (claim for claim, _ in located))
    for claim, record in located:
        try:
            if (evidence := checker.check(claim)) and evidence.place.path in untracked:
                raise EvidenceError(f"git does not track {evidence.place.path}; add it first")
            reply.kept.append(claim)
        except EvidenceError as error:
            drop(record, error)
    reply.doubtful_roles |= {claim.role for claim, _ in located} - {claim.role for claim in reply.kept}
    for line, roles in _findings_in_prose(project, text, records):
        reply.dropped.append(f"this looks like a finding, but is not JSON: {clip(line, 200)}")
        reply.doubtful_roles.update(role.name for role in roles)
    return reply


def _is_about_a_place(project: Project, record: dict[str, Any]) -> bool:
    has_role = any(roles_in(project, record.get(key)) for key in _PATH_KEYS)
    return "findings" not in record and (has_role or not _PLACE_KEYS.isdisjoint(record))


def _findings_in_prose(
    project: Project, text: str, records: list[dict[str, Any]]
) -> Iterator[tuple[str, list[RoleFile]]]:
    """Yield each line that looks like a finding and is not JSON, with the roles that it may be about."""
    in_json = {(posixpath.basename(str(record.get("path"))), str(record.get("line"))) for record in records}
    by_file: dict[str, list[RoleFile]] = {}
    for role in (*project.roles, *project.files):
        for source in role.sources:
            by_file.setdefault(posixpath.basename(source.path), []).append(role)
    for line in text.split("\n"):
        if _JSON_KEY.search(line):
            continue
        places = [place for place in _PLACE.findall(line) if place[0] in by_file]
        if roles := [role for place in places if place not in in_json for role in by_file[place[0]]]:
            yield line, roles
        elif not places and _OTHER_KEY.search(line):
            yield line, list(project.roles)


def roles_in(project: Project, written: object) -> list[RoleFile]:
    """Return the roles that a file defines. For a generated file, that is the spec's role."""
    path = posixpath.normpath(str(written).replace("\\", "/").removeprefix(f"{project.root.as_posix()}/"))
    generated = {file.name for file in project.files if file.source.path == path and path in project.generated}
    return [role for role in project.roles if role.name in generated or path in (each.path for each in role.sources)]


def _locate(project: Project, record: dict[str, Any]) -> Claim:
    """Return a finding as a claim, with the quote as the role has it. Raises `ValueError` if no role has it."""
    claim = parse_claim(record, "")
    roles = roles_in(project, record.get("path"))
    if not roles:
        raise ValueError("that file is not a role")
    found = [(role, quoted) for role in roles for quoted in find_quote(claim.quote, texts_of(role))[:100]]
    if not found:
        raise ValueError("its quote is not in the role")
    role, quoted = min(found, key=lambda each: each[1].distance(record.get("line")))
    wide, text = _widened(quoted), quoted.excerpt.text
    if claim.replacement is not None:
        claim = claim._replace(
            replacement=text[wide.start : quoted.start] + claim.replacement + text[quoted.end : wide.end]
        )
    return claim._replace(role=role.name, quote=wide.text)


def _widened(quoted: Quoted) -> Quoted:
    """Add the fewest words of its line that make a quote a statement, and tell it from its repeats in other lines.

    One word could stay in the role after a correction. A whole line would end with any edit to it.
    """
    line, text = quoted.whole_lines(), quoted.excerpt.text
    if not find_quote(line.text, [quoted.excerpt]):  # The line is too long to be a quote.
        return quoted
    before = list(_TOKEN.finditer(text, line.start, quoted.start))
    after = list(_TOKEN.finditer(text, quoted.end, line.end))[::-1]
    while before or after:
        is_repeated = any(each.whole_lines().text != line.text for each in find_quote(quoted.text, [quoted.excerpt]))
        is_short = len(quoted.text) < DISTINCT_QUOTE_CHARS and len(re.findall(r"\w+", quoted.text)) < _MIN_QUOTE_WORDS
        left = before and (is_repeated or (is_short and not before[-1][0].endswith(_CLAUSE_ENDS)))
        ends_clause = not after or quoted.text.endswith(_CLAUSE_ENDS) or after[-1][0] in _CLAUSE_ENDS
        right = after and (is_repeated or (is_short and not ends_clause))
        if left and not (right and len(re.findall(r"\w+", quoted.text)) % 2):
            quoted = quoted._replace(start=before.pop().start())
        elif right:
            word = after.pop()
            quoted = quoted._replace(end=word.start() + len(word[0].rstrip(".:!?") or word[0]))
            after = after if is_repeated or quoted.end == word.end() else []
        else:
            break
    return quoted


def store_reply(project: Project, store: Store, readings: Readings, reply: CheckedReply, finished: set[str]) -> None:
    """Add a reply's findings, record the `finished` roles as read, and remove the claims that no longer hold.

    A dismissal is never removed.
    """
    new = [claim._replace(role=name) for claim in reply.kept for name in _roles_with_same_line(claim, readings)]
    looked_at = finished | {claim.role for claim in new}
    standing = [claim for claim in store.claims.values() if not claim.dismissed]
    checker = EvidenceChecker(project, standing)
    for claim in standing:
        if claim.role not in readings.twins or (claim.role in looked_at and not _holds(claim, readings, checker)):
            del store.claims[claim.id]
    for claim in new:
        texts = [text for role in readings.twins[claim.role] for text in texts_of(role)]
        others = (other for other in store.claims.values() if other.role == claim.role)
        known = [quoted for other in others for quoted in find_quote(other.quote, texts)]
        if not any(quoted.overlaps(other) for quoted in find_quote(claim.quote, texts)[:100] for other in known):
            store.add(claim)
    store.readings = {name: found for name, found in store.readings.items() if name in readings.twins}
    store.readings |= {name: [readings.current(name)] for name in finished}
    store.save()


def _holds(claim: Claim, readings: Readings, checker: EvidenceChecker) -> bool:
    try:
        checker.check(claim, is_stored=True)
    except EvidenceError:
        return False
    return any(find_quote(claim.quote, texts_of(role)) for role in readings.twins[claim.role])


def _roles_with_same_line(claim: Claim, readings: Readings) -> list[str]:
    """Return the claim's role, and the others that have the same statement, which the brief shows only once."""
    own = (each for role in readings.twins[claim.role] for each in find_quote(claim.quote, texts_of(role)))
    line = next((each.whole_lines().text for each in own), "")
    others = (name for name, roles in readings.twins.items() if any(line in role.prompt.text for role in roles))
    return [claim.role, *(others if len(line) >= MIN_SHARED_LINE else ())]
