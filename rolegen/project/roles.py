"""What kind of role a role is, whether it comes from a spec or from a client's file."""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile
from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.prose import duties
from rolegen.spec.model import Role


def as_file(role: Role) -> RoleFile:
    file = RoleFile("", role.source, role.prompt, role.name, role.description, declared=role)
    file.can_edit, file.says_readonly = role.writes, not role.writes
    file.has_shell = all(CLIENTS[name].grants_shell(role) for name in role.targets)
    return file


def faults_in_extras(role: Role, known: frozenset[str]) -> Iterator[Finding]:
    """What each client makes of the keys that a spec passes through to it, placed in the spec."""
    for name, extras in role.extras.items():
        if name not in role.targets:
            continue
        client = CLIENTS[name]
        file = client.parse(Source(f"role{client.suffixes[0]}", client.render(role, "prompt")), Context(known))
        for defect in file.defects:
            key = file.key_on(defect.place.line)
            if key and key in extras and key not in client.intent_keys:
                yield defect._replace(place=role.place(name, key), role=role.name, fix=None)


def clients_of(role: RoleFile) -> tuple[str, ...]:
    return role.declared.targets if role.declared else (role.client,)


def is_verifier(role: RoleFile) -> bool:
    if role.declared and role.declared.node.get("kind"):
        return role.declared.kind == "verifier"
    return duties.verifies(role.name, role.description, role.prompt.text)


def is_reviewer(role: RoleFile) -> bool:
    return is_verifier(role) or duties.reviews(role.name, role.description)
