"""Functions that treat the roles of a spec and hand-written role files alike."""

import posixpath
import re
from dataclasses import replace

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.core.source import Excerpt
from rolegen.project.defects import as_rendered
from rolegen.project.layout import role_folder
from rolegen.prose import role_kind
from rolegen.spec.model import Role, Spec


def as_files(spec: Spec, role: Role) -> list[RoleFile]:
    """Return a spec's role as `RoleFile`s, so that lint rules can check it like hand-written ones.

    There is one for each client on which it is kept as written, and one for each different text on the others.
    """
    files = []
    by_text: dict[tuple[str, Excerpt], list[str]] = {}
    for client in role.targets:
        if client in role.as_written and not role.main and not spec.problems:
            file = replace(as_rendered(spec, role, client), source=role.source, prompt=role.prompts[client])
            file.name, file.description = role.name, role.description_on(client)
            file.declared, file.declared_for = role, (client,)
            files.append(file)
        else:
            by_text.setdefault((role.description_on(client), role.prompts[client]), []).append(client)
    for (description, prompt), clients in by_text.items():
        file = RoleFile("", role.source, prompt, role.name, description, declared=role, declared_for=tuple(clients))
        file.can_edit, file.says_readonly = role.writes, not role.writes
        file.has_shell = all(CLIENTS[name].guard.grants_shell(role) for name in clients)
        files.append(file)
    return files or [RoleFile("", role.source, role.prompt, role.name, role.description, declared=role)]


def link_folder(role: RoleFile) -> str:
    """Return the folder that the relative links in a role's prompt start from."""
    if role.declared and role.client:
        return role.declared.links_from or role_folder(CLIENTS[role.client], role.declared)
    return (role.declared and role.declared.links_from) or posixpath.dirname(role.prompt.source.path)


def twin_name(name: str) -> str:
    """Return the name that a role's twins share. `log-reader`, `log_reader` and `Log Reader` are one role."""
    return re.sub(r"[\s_-]+", "-", name.casefold())


def clients_of(role: RoleFile) -> tuple[str, ...]:
    return role.declared_for if role.declared else (role.client,)


def is_declared_verifier(role: RoleFile) -> bool:
    """Return whether a spec says that the role is a verifier. Unlike `is_verifier`, this is not a guess."""
    return role.declared is not None and role.declared.kind == "verifier"


def is_verifier(role: RoleFile) -> bool:
    """Return whether the role is a verifier: by its `kind` if the spec sets one, and otherwise by its wording."""
    if role.declared and role.declared.node.get("kind"):
        return role.declared.kind == "verifier"
    return role_kind.verifies(role.name, role.description, role.prompt.text)


def is_reviewer(role: RoleFile) -> bool:
    """Return whether the role is a verifier, or its name or description says that it reviews work."""
    return is_verifier(role) or role_kind.reviews(role.name, role.description)
