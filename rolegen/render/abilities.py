"""The table that `rolegen clients` prints: what the guard enforces on each client."""

from rolegen.clients import CLIENTS
from rolegen.clients.protocol import Client


def _column(client: Client) -> dict[str, str]:
    """Return a client's column of the table, by row label."""
    guard = client.guard
    edits = "prevented" if guard.names_role_in_hooks else "detected"
    malformed_verdict = "sent back" if guard.sends_back else "caller told"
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
