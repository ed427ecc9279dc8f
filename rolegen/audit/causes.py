"""Find the likely reasons why a verifier is not called, each with the line to change."""

from collections import Counter
from collections.abc import Iterator

from rolegen.audit.model import Verifier
from rolegen.audit.static import StaticChecks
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
    delegation_file = CLIENTS[verifier.client].main_agent.delegation_file(static.project.workspace)
    mention = _first_mention(static.project, verifier, delegation_file)
    if mention is None:
        line = f"Before you report work as done, call `{verifier.called_as}`."
        causes.append(f'{delegation_file} has no delegation line: add "{line}"')
    causes += _competing_agents(static.project, verifier, other_calls)
    if not causes and mention:
        fix = "make that line a direct instruction, or set `gate.on_stop`"
        causes.append(f"{_location(mention)} names the verifier, but the main agent does not call it: {fix}")
    return "\n".join(causes)


def _location(place: Place) -> str:
    return f"{place.path}:{place.line}"


def _describe(finding: Finding) -> str:
    return f"{_location(finding.place)}: {finding.message}; {finding.help}"


def _first_mention(project: Project, verifier: Verifier, delegation_file: str) -> Place | None:
    """Return the first line that names the verifier, in `delegation_file` or else the main agent's other guidelines."""
    main_agent = CLIENTS[verifier.client].main_agent
    for path in (delegation_file, *project.instructions_of(verifier.client), *main_agent.guideline_files):
        source = project.workspace.try_read(path)
        for number, line in enumerate(source.lines if source else (), 1):
            if verifier.called_as.casefold() in line.casefold():
                return Place(path, number)
    return None


def _competing_agents(project: Project, verifier: Verifier, other_calls: Counter[str]) -> Iterator[str]:
    """Yield a cause for each of the most called agents that may have been called in place of the verifier.

    Those are the agents from outside the project, and the project's other verifiers and reviewers. A role with
    another job, such as an executor, is not reported.
    """
    roles = {role.name: role for role in project.files if role.client == verifier.client}
    roles |= {role.name: role for role in project.roles if role.declared}
    for name, count in other_calls.most_common(_MAX_COMPETING_AGENTS):
        was_called = f"was called {plural(count, 'time')} instead"
        if name not in roles:
            where = _location(roles[verifier.name].place("description"))
            fix = f"say at {where} that no other agent checks work"
            yield f"`{name}`, a built-in or personal agent, {was_called}: {fix}"
        elif is_verifier(roles[name]) or "review" in f"{name} {roles[name].description}".casefold():
            yield f"`{name}` {was_called}: narrow its description at {_location(roles[name].place('description'))}"
