"""How strictly each client enforces a role's zone, and the table that `rolegen clients` prints."""

from collections.abc import Iterator

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client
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
    if not CLIENTS[client].dialect.names_role_in_hooks:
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


# The table that `rolegen clients` prints: what the guard enforces on each client.


def _column(client: Client) -> dict[str, str]:
    """Return a client's column of the table, by row label."""
    guard = client.guard
    edits = "prevented" if client.dialect.names_role_in_hooks else "detected"
    malformed_verdict = "sent back" if client.dialect.can_send_back else "caller told"
    unverified_work = "sent back" if guard.hooks.on_stop else "not enforced"
    return {
        "Target": f"`{client.name}`",
        "Roles": f"`{client.layout.agents_dir}`",
        "An edit outside the zone": edits,
        "Another agent edits a verdict": edits,
        "A shell write outside the zone, or to a verdict": "detected",
        "A verifier stops with no well-formed verdict": malformed_verdict,
        "The main agent stops with unverified changes (`on_stop`)": unverified_work,
        "`audit` can tell whether roles are called": "yes" if client.live else "no",
        "Tested on": client.live.tested_version if client.live else "not run",
    }


def as_markdown() -> str:
    """Return the table, followed by each client's setup steps and limits."""
    clients = list(CLIENTS.values())
    columns = [_column(client) for client in clients]
    rows = [["", *(client.title for client in clients)], ["---"] * (len(clients) + 1)]
    for label in columns[0]:
        rows.append([label, *(column[label] for column in columns)])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    for client in clients:
        notes = (client.guard.hooks.trust_step, client.format.after_render, *client.guard.caveats)
        bullets = [f"- {note}" for note in notes if note]
        if bullets:
            lines += ["", f"**{client.title}**", "", *bullets]
    return "\n".join(lines)
