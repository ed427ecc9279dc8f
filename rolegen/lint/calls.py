"""Find the places that call a role by a name that its client does not know."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rolegen.clients import CLIENTS
from rolegen.clients.base import file_stem
from rolegen.clients.protocol import Client
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, Place, Related, clip, nearest
from rolegen.core.regex import regex
from rolegen.core.source import Source
from rolegen.project.callers import possible_callers
from rolegen.project.guidelines import is_guideline_file
from rolegen.project.layout import role_path
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end

# The argument that names the role in a client's tool, as in `subagent_type: "triage"`. Its value is the last group.
_ARGUMENT = regex(
    r"""\b(?:subagent_type|agent_type|agent_name)[`"']? ?[:=] ?"""
    r"""(?:[`"']+([\w][\w :()-]{0,60})[`"']|([\w][\w:-]{0,60})(?=[`,)]|\s*$))|@agent-(\w[\w:-]{0,60}\w)"""
)
# The header key with which a skill, a command or a prompt file picks its role.
_AGENT_KEY = regex(r"""agent: *["']?(\w[^"'#]{0,60}?)["']? *(?:#.*)?$""")
_TYPO_SIMILARITY = 0.9
_MAX_CALLS = 200


class _Known(NamedTuple):
    """A role of the project, as one client knows it."""

    name: str
    other_names: tuple[str, ...]
    """What an author may take for its name, such as the name of its file."""
    place: Place


class _Call(NamedTuple):
    name: str
    place: Place
    is_in_header: bool
    """Whether the client itself looks the name up. Otherwise a model reads it, and it may be an example."""
    role: str | None = None


def _loosely(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


@cached
def _roles_of(project: Project, client: str) -> list[_Known]:
    readable = (client, *CLIENTS[client].format.also_reads)
    files = [file for file in project.files if file.client in readable and file.source.path not in project.generated]
    named = [(file.client, file.name, file.source.path, file.place("name")) for file in files]
    for role in (role for spec in project.specs for role in spec.roles):
        targets = (name for name in role.targets if name in readable)
        named += [(name, role.name_on(name), role_path(CLIENTS[name], role), role.place()) for name in targets]
    return [
        _Known(project.settings[owner].name_prefixes.get(path, "") + name, (name, file_stem(path)), place)
        for owner, name, path, place in named
    ]


def _clients_of(project: Project, path: str) -> list[Client]:
    """Return the clients with roles in this project that a file's text may be meant for."""
    with_roles = [client for client in CLIENTS.values() if _roles_of(project, client.name)]
    for client in CLIENTS.values():
        if path.startswith(tuple(f"{folder}/" for folder in (*client.layout.own_dirs, *client.layout.prompt_dirs))):
            return [client] if client in with_roles else []
    if is_guideline_file(path):
        return with_roles
    return [client for client in with_roles if project.settings[client.name].name_prefixes and path[0] != "."]


def _calls_in(source: Source, reads_agent_key: bool) -> Iterator[_Call]:
    end = header_end(source.lines) if reads_agent_key else 0
    for number, line in enumerate(source.lines, 1):
        if "agent" in line:
            for found in filter(None, [_AGENT_KEY.match(line)] if number < end else _ARGUMENT.finditer(line)):
                start, stop = found.span(found.lastindex or 0)
                yield _Call(line[start:stop], source.place(number, start + 1, stop - start), number < end)


def _check(project: Project, call: _Call, clients: list[Client]) -> Iterator[Finding]:
    roles: list[_Known] = []
    for client in clients:
        roles += _roles_of(project, client.name)
        names = {*client.main_agent.built_in_roles, *(role.name for role in _roles_of(project, client.name))}
        names |= project.settings[client.name].defined_roles
        is_loose_match = client.main_agent.matches_names_loosely and not call.is_in_header
        if call.name in names or (is_loose_match and _loosely(call.name) in map(_loosely, names)):
            return
    prefix, _, last = call.name.rpartition(":")
    if prefix:  # A role of another plugin cannot be checked.
        roles = [role for role in roles if role.name.startswith(f"{prefix.partition(':')[0]}:")]
    meant = next((role for role in roles if _loosely(last) in map(_loosely, role.other_names)), None)
    if not meant and (similar := nearest(call.name, [role.name for role in roles], _TYPO_SIMILARITY)):
        meant = next(role for role in roles if role.name == similar)
    if not roles or not (meant or call.is_in_header):
        return
    message = f"{clients[0].title} has no role named `{clip(call.name)}`"
    found = Finding(call.place, message, "name a role that exists, unless this one is personal", role=call.role)
    if meant:
        found = found._replace(help=f"write `{meant.name}`", related=(Related(meant.place, "the role"),))
        found = found._replace(mistake="a plugin's prefix" if ":" in meant.name and not prefix else "")
    yield found._replace(subject=call.name)


def unknown_names(project: Project) -> Iterator[Finding]:
    """Yield a finding for each call that reaches no role.

    In prose, that is only a name that stands for one of the project's roles, because any other may be an example.
    """
    role_names = {file.source.path: file.name for file in project.handwritten_files}
    calls = []
    for file in project.handwritten_files:
        calls += [(_Call(name, place, True, file.name), [CLIENTS[file.client]]) for name, place in file.called_roles]
    for name, settings in project.settings.items():
        calls += [(_Call(role, place, False), [CLIENTS[name]]) for role, place in settings.named_roles]
    for path in dict.fromkeys((*role_names, *possible_callers(project.listing))):
        is_wanted = path.endswith((".md", ".mdc", ".toml")) and path not in project.generated
        if is_wanted and (clients := _clients_of(project, path)) and (source := project.workspace.try_read(path)):
            needed = clients[0].main_agent.agent_key_needs
            reads_agent_key = needed is not None and needed in source.text and path not in role_names
            found = list(_calls_in(source, reads_agent_key))[:_MAX_CALLS]
            calls += [(call._replace(role=role_names.get(path)), clients) for call in found]
    for call, clients in calls:
        yield from _check(project, call, clients)
