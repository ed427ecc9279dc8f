"""Check a model's reply, and put the findings that hold into the store."""

import posixpath
from dataclasses import dataclass, field
from typing import Any

from rolegen.agents.factcheck.listing import MIN_SHARED_LINE
from rolegen.clients.base import RoleFile
from rolegen.clients.config import array
from rolegen.core.findings import clip
from rolegen.guard.kernel.git import head_commit, untracked_files
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.evidence import EvidenceChecker, EvidenceError
from rolegen.lint.claims.model import Claim, parse_claim
from rolegen.lint.claims.quotes import Quoted, find_quote, texts_of
from rolegen.lint.claims.replies import parse_reply
from rolegen.lint.claims.store import Store
from rolegen.project.model import Project

# A shorter quote could stay in the role after the statement is corrected, so its whole line is stored.
_MIN_STORED_QUOTE = 20


@dataclass
class CheckedReply:
    """What was done with one reply."""

    kept: list[Claim] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    """For each finding that was dropped, its place and the reason."""
    doubtful_roles: set[str] = field(default_factory=set)
    """The roles that had findings, all of which were dropped."""
    read: set[str] = field(default_factory=set)
    """The labels of the roles that it says it read to the end."""


def check_reply(project: Project, text: str) -> CheckedReply:
    records, summaries = parse_reply(text)
    reply = CheckedReply(read={str(label) for summary in summaries for label in array(summary, "read")})
    # A finding will be committed, and must not name a file that may be the user's own.
    untracked = untracked_files(project.root) if head_commit(project.root) else set()
    untracked -= {*project.guidelines.sources, *(source.path for role in project.roles for source in role.sources)}
    located: list[tuple[Claim, dict[str, Any]]] = []
    for record in records:
        try:
            located.append((_locate(project, record), record))
        except ValueError as error:
            _drop(reply, project, record, error)
    checker = EvidenceChecker(project, (claim for claim, _ in located))
    for claim, record in located:
        try:
            if (evidence := checker.check(claim)) and evidence.place.path in untracked:
                raise EvidenceError(f"git does not track {evidence.place.path}; add it first")
            reply.kept.append(claim)
        except EvidenceError as error:
            _drop(reply, project, record, error)
    reply.doubtful_roles -= {claim.role for claim in reply.kept}
    if reply.dropped and not reply.kept:
        reply.read.clear()
    return reply


def _drop(reply: CheckedReply, project: Project, record: dict[str, Any], error: ValueError) -> None:
    place = f"{clip(str(record.get('path')))}:{clip(str(record.get('line')))}"
    reply.dropped.append(f"{place}: {error}" if record else "a line is not valid JSON")
    roles = _roles_in(project, str(record.get("path")))
    if len({role.name for role in roles}) == 1:
        reply.doubtful_roles.add(roles[0].name)


def _roles_in(project: Project, written: str) -> list[RoleFile]:
    """Return the roles that a file defines. For a generated file, that is the spec's role."""
    path = posixpath.normpath(written.replace("\\", "/"))
    generated = {file.name for file in project.files if file.source.path == path and path in project.generated}
    return [role for role in project.roles if role.name in generated or path in (each.path for each in role.sources)]


def _locate(project: Project, record: dict[str, Any]) -> Claim:
    """Return a finding as a claim, with the quote as the role has it. Raises `ValueError` if no role has it."""
    claim = parse_claim(record, "")
    roles = _roles_in(project, str(record.get("path")))
    if not roles:
        raise ValueError("that file is not a role")
    found = [(role, quoted) for role in roles for quoted in find_quote(claim.quote, texts_of(role))[:100]]
    if not found:
        raise ValueError("its quote is not in the role")
    role, quoted = min(found, key=lambda each: each[1].distance(record.get("line")))
    if len(quoted.text) >= _MIN_STORED_QUOTE and len({each.whole_lines().text for _, each in found}) == 1:
        return claim._replace(role=role.name, quote=quoted.text)
    return _for_whole_lines(claim._replace(role=role.name), quoted)


def _for_whole_lines(claim: Claim, quoted: Quoted) -> Claim:
    lines, text = quoted.whole_lines(), quoted.excerpt.text
    if not find_quote(lines.text, [quoted.excerpt]):  # The line is too long to be a quote.
        return claim._replace(quote=quoted.text)
    if claim.replacement is None:
        return claim._replace(quote=lines.text)
    replacement = text[lines.start : quoted.start] + claim.replacement + text[quoted.end : lines.end]
    return claim._replace(quote=lines.text, replacement=replacement)


def store_reply(project: Project, store: Store, readings: Readings, reply: CheckedReply, finished: set[str]) -> None:
    """Add a reply's findings, record the `finished` roles as read, and remove the claims that no longer hold."""
    checker = EvidenceChecker(project, store.claims.values())
    for claim in list(store.claims.values()):
        if claim.role not in readings.twins or (claim.role in finished and not _holds(claim, readings, checker)):
            del store.claims[claim.id]
    for claim in reply.kept:
        for name in _roles_with_same_line(claim, readings):
            known = (other.quote for other in store.claims.values() if other.role == name)
            if not any(claim.quote in quote or quote in claim.quote for quote in known):
                store.claims[claim._replace(role=name).id] = claim._replace(role=name)
    store.readings = {name: found for name, found in store.readings.items() if name in readings.twins}
    store.readings |= {name: [readings.current(name)] for name in finished}
    store.save()


def _holds(claim: Claim, readings: Readings, checker: EvidenceChecker) -> bool:
    try:
        checker.check(claim)
    except EvidenceError:
        return False
    return any(find_quote(claim.quote, texts_of(role)) for role in readings.twins[claim.role])


def _roles_with_same_line(claim: Claim, readings: Readings) -> list[str]:
    """Return the claim's role, and the others that have the same statement, which the brief shows only once."""
    own = [each for role in readings.twins[claim.role] for each in find_quote(claim.quote, texts_of(role))]
    line = own[0].whole_lines().text
    others = (name for name, roles in readings.twins.items() if any(line in role.prompt.text for role in roles))
    return [claim.role, *(others if len(line) >= MIN_SHARED_LINE else ())]
