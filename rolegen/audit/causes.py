"""Why a verifier is not called, with the line to change."""

from collections import Counter
from collections.abc import Iterator

from rolegen.audit.model import Verifier
from rolegen.audit.static import StaticChecks
from rolegen.clients import CLIENTS
from rolegen.core import rule_ids
from rolegen.core.findings import Place, plural
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier


def why_not_called(on_disk: StaticChecks, verifier: Verifier, instead: Counter[str]) -> str:
    """`instead` counts the calls in the conversations that did without it."""
    if verifier.file is None:
        return f"{verifier.path} is missing: run `rolegen render`"
    if blocker := on_disk.fault(verifier, rule_ids.UNLOADABLE_ROLE) or on_disk.blocker(verifier):
        return f"{_at(blocker.place)}: {blocker.message}; {blocker.help}"
    causes = []
    if title := on_disk.fault(verifier, rule_ids.TITLE_DESCRIPTION, rule_ids.VERIFIER_TRIGGER):
        causes.append(f"{_at(title.place)}: {title.message}; {title.help}")
    path = CLIENTS[verifier.client].main_agent.delegation_file(on_disk.project.workspace)
    mention = _mention(on_disk.project, verifier, path)
    if mention is None:
        line = f"Before you report work as done, call `{verifier.name}`."
        causes.append(f'{path} has no delegation line: add "{line}"')
    causes += _rivals(on_disk.project, verifier, instead)
    if not causes and mention:
        causes.append(f"{_at(mention)} names it, and is not followed: make that line an order, or set `gate.on_stop`")
    return "\n".join(causes)


def _at(place: Place) -> str:
    return f"{place.path}:{place.line}"


def _mention(project: Project, verifier: Verifier, first: str) -> Place | None:
    """The first line of the main agent's instructions that names the verifier."""
    client = CLIENTS[verifier.client]
    for path in (first, *client.main_agent.instructions, *client.main_agent.guideline_files):
        source = project.workspace.try_read(path)
        for number, line in enumerate(source.lines if source else (), 1):
            if verifier.name.casefold() in line.casefold():
                return Place(path, number)
    return None


def _rivals(project: Project, verifier: Verifier, instead: Counter[str]) -> Iterator[str]:
    """A role with another job, such as an executor, is no rival."""
    own = {role.name: role for role in project.files if role.client == verifier.client}
    own |= {role.name: role for role in project.roles if role.declared}
    for name, count in instead.most_common(3):
        took = f"took {plural(count, 'call')} meanwhile"
        if name not in own:
            where = _at(own[verifier.name].place("description"))
            yield f"`{name}`, a built-in or personal agent, {took}: say at {where} that no other agent checks work"
        elif is_verifier(own[name]) or "review" in f"{name} {own[name].description}".casefold():
            yield f"`{name}` {took}: narrow its description at {_at(own[name].place('description'))}"
