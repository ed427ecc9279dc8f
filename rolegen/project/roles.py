"""What kind of role a role is, whether it comes from a spec or from a client's file."""

from rolegen.clients import CLIENTS
from rolegen.clients.base import RoleFile
from rolegen.prose import duties
from rolegen.spec.model import Role


def as_file(role: Role) -> RoleFile:
    file = RoleFile("", role.source, role.prompt, role.name, role.description, declared=role)
    file.can_edit, file.says_readonly = role.writes, not role.writes
    file.has_shell = all(CLIENTS[name].guard.grants_shell(role) for name in role.targets)
    return file


def clients_of(role: RoleFile) -> tuple[str, ...]:
    return role.declared.targets if role.declared else (role.client,)


def is_verifier(role: RoleFile) -> bool:
    if role.declared and role.declared.node.get("kind"):
        return role.declared.kind == "verifier"
    return duties.verifies(role.name, role.description, role.prompt.text)


def is_reviewer(role: RoleFile) -> bool:
    return is_verifier(role) or duties.reviews(role.name, role.description)
