"""What holds on which client, from the abilities that each declares."""

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client


def _promises(client: Client) -> dict[str, str]:
    edits = "prevented" if client.guard.names_role_in_hooks else "noticed"
    return {
        "An edit outside the zone": edits,
        "Another agent edits a verdict": edits,
        "A shell write outside the zone, or of a verdict": "noticed",
        "A verifier stops with no well-formed verdict": "sent back" if client.guard.sends_back else "caller told",
        "The main agent stops over unverified work (`on_stop`)": "sent back"
        if client.guard.hooks.on_stop
        else "not held",
        "`audit` sees whether roles are called": "yes" if client.live else "no",
        "Proved on": client.live.tested_version if client.live else "not run",
    }


def as_markdown() -> str:
    clients = list(CLIENTS.values())
    columns = [_promises(client) for client in clients]
    rows = [["", *(client.title for client in clients)], ["---"] * (len(clients) + 1)]
    rows.append(["Target", *(f"`{client.name}`" for client in clients)])
    rows.append(["Roles", *(f"`{client.layout.agents_dir}`" for client in clients)])
    rows += [[promise, *(column[promise] for column in columns)] for promise in columns[0]]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    for client in clients:
        notes = [
            note for note in (client.guard.hooks.trust_step, client.format.after_render, *client.guard.caveats) if note
        ]
        lines += ["", f"**{client.title}**", "", *(f"- {note}" for note in notes)] if notes else []
    return "\n".join(lines)
