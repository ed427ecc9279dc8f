"""How strictly each client enforces a role's zone."""

from rolegen.clients import CLIENTS
from rolegen.spec.model import Role, Spec


def enforcement(spec: Spec, role: Role, client: str) -> str:
    """Return what happens on a client when the role tries to write outside its zone. `rolegen list` shows it.

    - `prevented`: the write is denied.
    - `edits prevented`: the editing tools are denied, but the shell can still write.
    - `detected`: the write succeeds, and is reported when the role stops.
    - `advice`: the zone is stated in the prompt, but not enforced.
    - `open`: the role has no zone.
    """
    if role.write in ("anywhere", "undecided"):
        return "open"
    if role.main:
        return "advice"
    guard = CLIENTS[client].guard
    has_shell = guard.grants_shell(role)
    if not role.writes and guard.enforces_read_only(role) and not has_shell:
        return "prevented"
    if not spec.enforce:
        return "advice"
    if not guard.names_role_in_hooks:
        return "detected"
    return "edits prevented" if has_shell else "prevented"


def unenforced_clients(spec: Spec, role: Role) -> list[str]:
    """Return the clients on which the role's zone is not enforced."""
    return [client for client in role.targets if enforcement(spec, role, client) == "advice"]


def unsupported_settings(spec: Spec, client: str) -> list[str]:
    """Return a sentence for each setting of the spec that has no effect on the client."""
    if spec.gate.on_stop and CLIENTS[client].guard.hooks.on_stop is None:
        return ["It cannot keep the main agent from stopping, so `on_stop` has no effect there."]
    return []


def caveats(spec: Spec, client: str) -> list[str]:
    """Return a sentence for each thing that the guard cannot enforce on the client."""
    return [*CLIENTS[client].guard.caveats, *unsupported_settings(spec, client)]
