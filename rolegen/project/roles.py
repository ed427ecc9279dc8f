"""Functions that treat the roles of a spec and hand-written role files alike."""

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.prose import role_kind
from rolegen.spec.model import Role


def as_file(role: Role) -> RoleFile:
    """Return a spec's role as a `RoleFile`, so that lint rules can check it like a hand-written one."""
    file = RoleFile("", role.source, role.prompt, role.name, role.description, declared=role)
    file.can_edit, file.says_readonly = role.writes, not role.writes
    file.has_shell = all(CLIENTS[name].guard.grants_shell(role) for name in role.targets)
    return file


def clients_of(role: RoleFile) -> tuple[str, ...]:
    """Return the names of the clients that the role is for."""
    return role.declared.targets if role.declared else (role.client,)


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
