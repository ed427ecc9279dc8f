"""One role says different things to different clients.

Twins are files of one name. Their descriptions and prompts are compared by meaning. Models, tools, and
sentences that name a client or its tools are what each client needs, and are left out; so is a twin that only
points at another file.

### Bad

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    ---
    Read the last 200 lines of the log.

`.cursor/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    readonly: true
    ---
    Read the last 50 lines of the log.

### Good

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    tools: Read
    ---
    Read the last 200 lines of the log.

`.cursor/agents/triage.md`

    ---
    name: triage
    description: Use when a nightly job has failed.
    readonly: true
    ---
    Read the last 200 lines of the log.
"""

import re
from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Related, Severity, clip
from rolegen.lint.drift.difference import difference
from rolegen.lint.finding import finding
from rolegen.lint.highlight import contrast, prompt_place
from rolegen.project.model import Project
from rolegen.prose.meaning import likeness, meaning
from rolegen.prose.patterns import Lazy
from rolegen.prose.points import Point
from rolegen.prose.reading import reading, scope
from rolegen.prose.sentences import sentences

ID = rule_ids.TWIN_DRIFT
SEVERITY: Severity = "warning"

_CLIENT_SPECIFIC = Lazy(
    r"(?i:agents\.md|\bmcp|\btools?\b|\bskills?\b|\bmodel\b|generated|spawn)"
    + "".join(f"|(?i:{client.name})|{client.format.own_words}" for client in CLIENTS.values())
)
# From 0 to 1: how alike two sentences must be to make one point, and how many words two descriptions must share.
_SAME_POINT = 0.6
_SAME_SUBJECT = 0.25
_HELP = "make them agree, or keep one source: `rolegen import` merges twins into a spec"
_MAX_COMPARED = 300


def _statements(role: RoleFile) -> list[Point]:
    restriction = scope(role.prompt.text, "").nothing
    return [
        Point(said.text, said.line, said.line, 0)
        for said in sentences(role.prompt.text)
        if not _CLIENT_SPECIFIC.search(said.text) and not (restriction and said.text == restriction.text)
        if not said.items and said.shape != said.heading
    ]


def _is_pointer(role: RoleFile) -> bool:
    paths = reading(role.prompt.text).paths
    return any(re.search(r"agents?/|prompts?/|roles?/|SKILL", path) or role.name in path for path in paths)


def _prompts(first: RoleFile, twin: RoleFile) -> Finding | None:
    sides = _statements(first), _statements(twin)
    keys = [{point.meaning.key for point in side} for side in sides]
    ours, theirs = (
        [point for point in side if point.is_distinctive and point.meaning.key not in other][:_MAX_COMPARED]
        for side, other in zip(sides, reversed(keys), strict=True)
    )
    title = CLIENTS[first.client].title
    for point in theirs:
        other = max(ours, key=lambda candidate: likeness(candidate.meaning, point.meaning), default=None)
        is_same_point = other and likeness(other.meaning, point.meaning) >= _SAME_POINT
        if other and is_same_point and (differs := difference(other.meaning, point.meaning)):
            message = f"`{twin.name}` differs from its twin in {differs.what}: "
            message += contrast(differs.second, differs.first, f"for {title}")
            related = Related(prompt_place(first.prompt, other, differs.first), "the twin")
            place = prompt_place(twin.prompt, point, differs.second)
            return finding(twin, place, message, _HELP)._replace(related=(related,))
    if _is_pointer(first) or _is_pointer(twin):
        return None
    for has, lacks, points in ((twin, first, theirs), (first, twin, ours)):
        topics = {key for said in sentences(lacks.prompt.text) for key in meaning(said.text).topic}
        for point in points:
            if 2 * len(point.meaning.core & topics) < len(point.meaning.core):
                message = f'`{has.name}` is not told this in {CLIENTS[lacks.client].title}: "{clip(point.text)}"'
                related = Related(lacks.place(), "the twin")
                return finding(has, prompt_place(has.prompt, point), message, _HELP)._replace(related=(related,))
    return None


def _descriptions(first: RoleFile, twin: RoleFile) -> Finding | None:
    ours, theirs = meaning(first.description), meaning(twin.description)
    shared = len(ours.topic & theirs.topic) / max(1, min(len(ours.topic), len(theirs.topic)))
    if _CLIENT_SPECIFIC.search(first.description + twin.description) or not (first.description and twin.description):
        return None
    if shared >= _SAME_SUBJECT and not (likeness(ours, theirs) >= _SAME_POINT and difference(ours, theirs)):
        return None
    message = f"`{twin.name}` is described differently for {CLIENTS[first.client].title}"
    related = Related(first.place("description"), "the twin")
    return finding(twin, twin.place("description"), message, _HELP)._replace(related=(related,))


def check(project: Project) -> Iterator[Finding]:
    firsts: dict[str, RoleFile] = {}
    for role in project.roles:
        first = firsts.setdefault(role.name.replace("_", "-"), role) if role.client and role.loads else role
        if first.client == role.client:
            continue
        found = _prompts(first, role) if first.prompt.text != role.prompt.text else None
        if found is None and first.description != role.description:
            found = _descriptions(first, role)
        if found:
            yield found
