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
    has_shell = facts.grants_shell(role)
    if not role.writes and facts.holds_none(role) and not has_shell:
        return "prevented"
    if not spec.enforce:
        return "advice"
    if not facts.names_role_in_hooks:
        return "detected"
    return "edits prevented" if has_shell else "prevented"


def advice_only(spec: Spec, role: Role) -> list[str]:
    return [client for client in role.targets if enforcement(spec, role, client) == "advice"]


def caveats(spec: Spec, client: str) -> list[str]:
    """The promises of this spec that the guard cannot keep on the client."""
    facts = CLIENTS[client]
    if spec.gate.on_stop and facts.hooks.on_stop is None:
        return [*facts.caveats, "It cannot hold back the main agent's stop, so `on_stop` does nothing there."]
    return list(facts.caveats)
