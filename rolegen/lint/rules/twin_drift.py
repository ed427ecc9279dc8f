"""The files of one role for different clients say different things.

Twins are files that define the same role name for different clients, such as `.claude/agents/triage.md`
and `.cursor/agents/triage.md`. When only one is edited, the role behaves differently in each client.

Their descriptions and prompts are compared by meaning, so formatting and order are ignored. It is a warning if two
sentences are the same except for a number, a limit or a negation, or if two prompts are the same except that one lacks
some sentences. Any other difference is a note. Between the texts that a spec has for different clients, only
contradictions are reported.

Models, tools, and sentences that mention a client or its tools are expected to differ, and are not compared. A twin
that only refers to another file for its instructions is not reported for what it leaves out.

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
from rolegen.lint.finding import contrast, finding, prompt_place
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, twin_name
from rolegen.prose.analysis import analyse_prompt, scope
from rolegen.prose.meaning import NOT, meaning, topic_similarity
from rolegen.prose.patterns import spaced_regex
from rolegen.prose.points import Point
from rolegen.prose.sentences import sentences

ID = rule_ids.TWIN_DRIFT
SEVERITY: Severity = "warning"

# Matches text that is expected to differ between clients, such as "use the Grep tool" or a client's name.
_CLIENT_SPECIFIC = spaced_regex(
    r"(?i:agents\.md|\bmcp|\b(?:opus|sonnet|haiku|gpt)\b)"
    + "".join(
        f"|{client.title.split()[0]}|\\.{client.name}/|{client.format.client_terms}" for client in CLIENTS.values()
    )
)
# In a sentence with one of these words, each client may need other names.
_SETUP_WORDS = spaced_regex(r"(?i:\b(?:tools?|skills?|generated|spawn\w*)\b)")
# The `topic_similarity`, from 0 to 1, from which two sentences are treated as versions of one statement.
_SAME_STATEMENT = 0.6
# The share of the shorter description's terms that the other must have to be about the same thing.
_SAME_SUBJECT_SHARE = 0.25
_MAX_COMPARED = 300
_HINT = "make the two agree; `rolegen import --prefer CLIENT` gives every client one text"


def _title(role: RoleFile) -> str:
    return CLIENTS[role.clients[0]].title


def _statements(role: RoleFile) -> list[Point]:
    """Return the sentences of a prompt that its twin should have too.

    Left out are client-specific sentences, headings, sentences that introduce a list, and a sentence such as "Do not
    edit files", which another client's file may express in its header.
    """
    no_writing = scope(role.prompt.text, "").nothing
    statements = []
    for sentence in sentences(role.prompt.text):
        if _CLIENT_SPECIFIC.search(sentence.text) or (no_writing and sentence.text == no_writing.text):
            continue
        if not sentence.items and sentence.shape != sentence.heading:
            statements.append(Point(sentence.text, sentence.line, sentence.line, 0))
    return statements


def _not_in(statements: list[Point], others: list[Point]) -> list[Point]:
    """Return the distinctive statements that have no equal among `others`."""
    keys = {other.meaning.key for other in others}
    return [point for point in statements if point.is_distinctive and point.meaning.key not in keys][:_MAX_COMPARED]


def _refers_to_shared_prompt(role: RoleFile) -> bool:
    """Return whether the prompt names a file that may contain its instructions, such as `prompts/triage.md`."""
    paths = analyse_prompt(role.prompt.text).paths
    return any(re.search(r"agents?/|prompts?/|roles?/|SKILL", path) or role.name in path for path in paths)


def _is_under_negation(role: RoleFile, point: Point) -> bool:
    """Return whether a statement is in a list that a word such as "Never" introduces."""
    leads = (sentence.lead for sentence in sentences(role.prompt.text) if sentence.line == point.line)
    return any(lead and NOT in meaning(lead.text).key for lead in leads)


def _changed_statement(
    first: RoleFile, only_first: list[Point], twin: RoleFile, only_twin: list[Point]
) -> Finding | None:
    """Return a finding for a statement that both prompts have with a different meaning. A changed fact comes first."""
    note = None
    for point in only_twin:
        closest = max(only_first, key=lambda other: topic_similarity(other.meaning, point.meaning), default=None)
        if closest is None or topic_similarity(closest.meaning, point.meaning) < _SAME_STATEMENT:
            continue
        if found := difference(closest.meaning, point.meaning):
            quoted = contrast(found.copy, found.original, f"for {_title(first)}")
            message = f"the two files of `{twin.name}` differ in {found.description}: {quoted}"
            related = Related(prompt_place(first.prompt, closest, found.original), "the other file")
            place = prompt_place(twin.prompt, point, found.copy)
            changed = finding(twin, place, message, _HINT)._replace(related=(related,))
            if found.is_numeric:
                return changed
            is_opposite = found.kind == "negation" and found.is_only_change
            if is_opposite and not (_is_under_negation(first, closest) or _is_under_negation(twin, point)):
                return changed
            note = note or changed._replace(severity="note")
    return note


def _missing_statement(role: RoleFile, statements: list[Point], other: RoleFile) -> Finding | None:
    """Return a finding for the first of a role's statements that has less than half of its terms in `other`."""
    other_terms = {key for sentence in sentences(other.prompt.text) for key in meaning(sentence.text).topic}
    for point in statements:
        if 2 * len(point.meaning.core & other_terms) < len(point.meaning.core) and not _SETUP_WORDS.search(point.text):
            message = f'`{role.name}` is not told this in {_title(other)}: "{clip(point.text)}"'
            related = Related(other.place(), "the other file")
            return finding(role, prompt_place(role.prompt, point), message, _HINT)._replace(related=(related,))
    return None


def _compare_prompts(first: RoleFile, twin: RoleFile) -> Finding | None:
    in_first, in_twin = _statements(first), _statements(twin)
    only_first, only_twin = _not_in(in_first, in_twin), _not_in(in_twin, in_first)
    changed = _changed_statement(first, only_first, twin, only_twin)
    if (changed and changed.severity != "note") or _refers_to_shared_prompt(first) or _refers_to_shared_prompt(twin):
        return changed
    missing = _missing_statement(twin, only_twin, first) or _missing_statement(first, only_first, twin)
    only_one_has_more = not (only_first and only_twin) and 2 * len(only_first + only_twin) < len(in_first + in_twin)
    if missing and only_one_has_more:
        return missing
    return changed or (missing and missing._replace(severity="note"))


def _compare_descriptions(first: RoleFile, twin: RoleFile) -> Finding | None:
    """Return a finding if the descriptions are about different things, or are alike but differ in meaning."""
    if _CLIENT_SPECIFIC.search(first.description + twin.description) or not (first.description and twin.description):
        return None
    one, other = meaning(first.description), meaning(twin.description)
    shared = len(one.topic & other.topic) / max(1, min(len(one.topic), len(other.topic)))
    differs_in_meaning = topic_similarity(one, other) >= _SAME_STATEMENT and difference(one, other)
    if shared >= _SAME_SUBJECT_SHARE and not differs_in_meaning:
        return None
    message = f"`{twin.name}` has a different description for {_title(first)}"
    related = Related(first.place("description"), "the other file")
    return finding(twin, twin.place("description"), message, _HINT)._replace(related=(related,), severity="note")


def _compare(first: RoleFile, twin: RoleFile) -> Finding | None:
    # The spec shows what one client lacks, so only a contradiction is news.
    if isinstance(first, SpecRole) and isinstance(twin, SpecRole):
        in_first, in_twin = _statements(first), _statements(twin)
        return _changed_statement(first, _not_in(in_first, in_twin), twin, _not_in(in_twin, in_first))
    found = _compare_prompts(first, twin) if first.prompt.text != twin.prompt.text else None
    return found or (_compare_descriptions(first, twin) if first.description != twin.description else None)


def check(project: Project) -> Iterator[Finding]:
    first_with_name: dict[str, RoleFile] = {}
    for role in project.roles:
        if not role.loads or not role.clients:
            continue
        first = first_with_name.setdefault(twin_name(role.name), role)
        is_same = (first.prompt.text, first.description) == (role.prompt.text, role.description)
        if not is_same and set(first.clients).isdisjoint(role.clients) and (found := _compare(first, role)):
            yield found
