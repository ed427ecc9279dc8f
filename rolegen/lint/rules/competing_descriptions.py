"""Several roles of one client are to be called under the same condition.

The main agent then calls all of them at once, or picks one by chance. The conditions are compared by their words,
ignoring order, grammar and common synonyms. If a description has no condition, all of it is compared.

These roles do not compete: those that a command, a skill, a guideline or another role calls by name; those that only a
person can call; the verifiers that a spec's gate requires together; and the roles of different plugins.

### Bad

`.claude/agents/style.md`

    ---
    name: style
    description: Use when a change is ready for review.
    ---
    Check its style.

`.claude/agents/security.md`

    ---
    name: security
    description: Use when a change is ready for review.
    ---
    Check its security.

### Good

`.claude/agents/style.md`

    ---
    name: style
    description: Use when a change is ready for review.
    ---
    Check its style.

`.claude/agents/security.md`

    ---
    name: security
    description: Use when a change touches logins, secrets or payments.
    ---
    Check its security.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, Related, Severity, clip
from rolegen.core.regex import regex
from rolegen.lint.finding import finding
from rolegen.project.callers import callers_in
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole
from rolegen.prose.conditions import states_condition
from rolegen.prose.meaning import common_form, meaning

ID = rule_ids.COMPETING_DESCRIPTIONS
SEVERITY: Severity = "warning"

_SENTENCE_END = regex(r"(?<=[.!?。])\s+")
# The words that any call condition may have.
_FILLER = "use invoke call agent subagent role proactively immediately automatically when whenever once should any"
_NAMES_ITS_CALLER = regex(r"\b(?:used|called|invoked|spawned|dispatched|launched) (?:only )?by\b", re.IGNORECASE)
_MAX_NAMES = 5
_MAX_SENTENCES = 20


@cached
def _condition(description: str) -> str:
    """Return the sentences that say when to call the role, or else the whole description."""
    sentences = _SENTENCE_END.split(description)
    # What follows a condition may narrow it, as in "Use when a change is ready. Only for SQL."
    first = next((number for number, text in enumerate(sentences[:_MAX_SENTENCES]) if states_condition(text)), 0)
    return " ".join(sentences[first:])


@cached
def _terms(text: str) -> frozenset[str]:
    return frozenset(common_form(key) for sentence in _SENTENCE_END.split(text) for key in meaning(sentence).key)


def _is_required(project: Project, role: RoleFile) -> bool:
    return isinstance(role, SpecRole) and role.definition in project.spec_of(role.definition).required_verifiers


def _groups(project: Project) -> Iterator[list[RoleFile]]:
    """Yield the roles that one main agent is offered, and that have the same condition."""
    groups: dict[tuple[str, str, frozenset[str]], dict[str, RoleFile]] = {}
    filler = _terms(_FILLER)
    # Comparing the first sentences is much faster, and usually leaves few roles.
    starts = {role: _terms(_SENTENCE_END.split(_condition(role.description))[0]) - filler for role in project.roles}
    counts = Counter(starts.values())
    for role in (role for role, start in starts.items() if counts[start] > 1):
        terms = _terms(_condition(role.description)) - filler
        if terms and role.loads and not role.is_manual and not (isinstance(role, SpecRole) and role.definition.main):
            plugin = posixpath.dirname(role.source.path) if project.is_loose(role) else ""
            for client in role.clients:
                groups.setdefault((client, plugin, terms), {}).setdefault(role.name, role)
    yield from (list(group.values()) for group in groups.values() if len(group) > 1)


def check(project: Project) -> Iterator[Finding]:
    callers, reported = callers_in(project), set()
    checked = set(project.checked_roles)
    for group in _groups(project):
        if checked.isdisjoint(group):
            continue
        roles = [role for role in group if not (callers.of(role) or _NAMES_ITS_CALLER.search(role.description))]
        if len(roles) < 2 or all(_is_required(project, role) for role in roles) or tuple(roles) in reported:
            continue
        reported.add(tuple(roles))
        first, *others = roles
        names = ", ".join(f"`{role.name}`" for role in roles[:_MAX_NAMES]) + (", …" if len(roles) > _MAX_NAMES else "")
        message = f'{len(roles)} roles have the same call condition, "{clip(_condition(first.description))}": {names}'
        hint = "say in each description what only that role is for, or have a command or a skill call them by name"
        found = finding(first, first.place("description"), message, hint)
        yield found._replace(related=tuple(Related(role.place("description"), f"`{role.name}`") for role in others))
