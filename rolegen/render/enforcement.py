"""How firmly each client holds a role to its zone."""

from rolegen.clients import CLIENTS
from rolegen.spec.model import Role, Spec


def enforcement(spec: Spec, role: Role, client: str) -> str:
    """`prevented`, `edits prevented` (the shell can still write), `detected`, `advice`, or `open`."""
    if role.write in ("anywhere", "undecided"):
        return "open"
    if role.main:
        return "advice"
    facts = CLIENTS[client]
    has_shell = facts.guard.grants_shell(role)
    if not role.writes and facts.guard.enforces_read_only(role) and not has_shell:
        return "prevented"
    if not spec.enforce:
        return "advice"
    if not facts.guard.names_role_in_hooks:
        return "detected"
    return "edits prevented" if has_shell else "prevented"


def advice_only(spec: Spec, role: Role) -> list[str]:
    return [client for client in role.targets if enforcement(spec, role, client) == "advice"]


def unsupported_settings(spec: Spec, client: str) -> list[str]:
    """Return a sentence for each setting of the spec that has no effect on the client."""
    if spec.gate.on_stop and CLIENTS[client].guard.hooks.on_stop is None:
        return ["It cannot keep the main agent from stopping, so `on_stop` does nothing there."]
    return []


def caveats(spec: Spec, client: str) -> list[str]:
    """Return a sentence for each thing that the guard cannot enforce on the client."""
    return [*CLIENTS[client].guard.caveats, *unsupported_settings(spec, client)]
