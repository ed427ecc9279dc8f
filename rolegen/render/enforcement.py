"""How strictly each client enforces a role's zone."""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.core.findings import Finding
from rolegen.core.overlap import overlap
from rolegen.spec.model import Role, Spec


def enforcement(spec: Spec, role: Role, client: str) -> str:
    """Return what happens on a client when the role tries to write outside its zone. `rolegen list` shows it.

    - `prevented`: the write is denied.
    - `edits prevented`: the editing tools are denied, but the shell can still write.
    - `detected`: the write succeeds, and is reported when the role stops.
    - `advice`: the zone is stated, but not enforced.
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


def limits_not_kept(spec: Spec) -> Iterator[Finding]:
    """Yield a note for each role whose list of tools for one client does not limit it on another."""
    for role in spec.roles:
        limits = {
            name: key
            for name in role.targets
            for key in role.extras.get(name, ())
            if key in CLIENTS[name].format.tools.keys and role.extras[name][key] not in ("*", ["*"])
        }
        others = [name for name in role.targets if name not in limits and name not in role.as_written]
        if limits and others and not role.main:
            client, key = next(iter(limits.items()))
            titles = " and ".join(CLIENTS[name].title for name in others)
            message = f"`{client}.{key}` limits `{role.name}` only on {CLIENTS[client].title}. "
            message += f"On {titles} it keeps its caller's other tools, including MCP servers"
            hint = "limit it under that client's name if the client can, or leave the client out of its `targets`"
            yield Finding(role.place(client, key), message, hint, severity="note", role=role.name, mistake=titles)


def contradicted_zones(spec: Spec) -> Iterator[Finding]:
    """Yield a warning for each imported role whose prompt limits it to paths of which `write` allows none."""
    for role in spec.roles:
        for prompt in dict.fromkeys(role.prompts.values()) if role.zone and role.as_written else ():
            from rolegen.prose.scope import as_glob, stated_scope

            stated = stated_scope(prompt.text)
            paths = [as_glob(path) for path in stated.paths if stated.is_limit and "/" in path and "{" not in path]
            if stated.zone and paths and not any(overlap(path, glob) for path in paths for glob in role.zone):
                message = f"the prompt limits `{role.name}` to `{paths[0]}`, but its `write` is `{role.zone[0]}`"
                place, hint = prompt.place(stated.zone.line), "make the two agree, or remove this sentence"
                yield Finding(place, message, hint, severity="warning", role=role.name)
