"""Find the likely reasons why a verifier is not called, each with the line to change."""

from collections import Counter
from collections.abc import Iterator

from rolegen.audit.model import Verifier
from rolegen.audit.static import StaticChecks, instruction
from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Place, plural
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier

_MAX_COMPETING_AGENTS = 3


def why_not_called(static: StaticChecks, verifier: Verifier, other_calls: Counter[str]) -> str:
    """Return the likely causes and their fixes, one a line.

    `other_calls` counts the calls to other agents since the verifier was last called. If something makes a call
    impossible, that is the only cause returned.
    """
    if verifier.file is None:
        return f"{verifier.path} is missing: run `rolegen render`"
    if blocker := static.first_finding(verifier, rule_ids.UNLOADABLE_ROLE) or static.call_blocker(verifier):
        return _describe(blocker)
    causes = []
    if poor_description := static.first_finding(verifier, rule_ids.TITLE_DESCRIPTION, rule_ids.VERIFIER_TRIGGER):
        causes.append(_describe(poor_description))
    told = instruction(static.project, verifier)
    if told is None:
        file = CLIENTS[verifier.client].main_agent.delegation_file(static.project.workspace)
        line = f"Before you report work as done, call `{verifier.called_as}`."
        causes.append(f'{file} has no delegation line: add "{line}"')
    causes += _competing_agents(static.project, verifier, other_calls)
    if told and not causes:
        fix = "make that a direct instruction, or set `gate.on_stop: true` in the spec"
        causes.append(f"{told.path} names the verifier, but the main agent does not call it: {fix}")
    return "\n".join(causes)


def _location(place: Place) -> str:
    return f"{place.path}:{place.line}"


def _describe(finding: Finding) -> str:
    return f"{_location(finding.place)}: {finding.message}; {finding.help}"


def _competing_agents(project: Project, verifier: Verifier, other_calls: Counter[str]) -> Iterator[str]:
    """Yield a cause for each of the most called agents that may have been called in place of the verifier.

    Those are the agents from outside the project, and the project's other verifiers and reviewers. A role with
    another job, such as an executor, is not reported.
    """
    roles = {role.name: role for role in project.files if role.client == verifier.client}
    roles |= {role.name: role for role in project.spec_roles}
    for name, count in other_calls.most_common(_MAX_COMPETING_AGENTS):
        was_called = f"was called {plural(count, 'time')} instead"
        if name not in roles:
            where = _location(roles[verifier.name].place("description"))
            fix = f"say at {where} that no other agent checks work"
            yield f"`{name}`, a built-in or personal agent, {was_called}: {fix}"
        elif is_verifier(roles[name]) or "review" in f"{name} {roles[name].description}".casefold():
            yield f"`{name}` {was_called}: narrow its description at {_location(roles[name].place('description'))}"
