"""Role files to set before a real loader and before lint: the public corpus, and seeded mutations of each key."""

import json
import random
import re

from rolegen.clients.claude import keys as claude
from rolegen.clients.codex import keys as codex
from rolegen.clients.copilot import read as copilot
from rolegen.clients.gemini import read as gemini
from rolegen.clients.opencode import read as opencode
from support.samples import corpus

KEYS = {
    "claude": claude.KEYS,
    "codex": {*codex.TYPES, *codex.CHOICES},
    "copilot": copilot.KEYS,
    "gemini": gemini.VALUES,
    "opencode": opencode.VALUES,
}
VALUES = ["ID", "Two ID", "-ID", "a:ID", "", "ID" + "x" * 300, 7, -1, 0.5, True, False, [], ["ID"], [1], {}, {"a": "b"}]
# Values that only one key would be given.
INNER = {
    "name": ["ID" + "x" * length for length in (58, 59, 122, 123, 250, 251)],
    "hooks": [
        {"Stop": "x"},
        {"Stop": [{"type": "command", "command": "true"}]},
        {"Stop": [{"hooks": [{"type": "command"}]}]},
        {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]},
        {"PreToolUse": "x"},
        {"PreToolUse": [{"type": "command", "command": "true"}]},
        {"PreToolUse": [{"hooks": [{"type": "command"}]}]},
        {"PreToolUse": [{"hooks": [{"command": "true"}]}]},
        {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]},
    ],
    "mcp-servers": [
        {"a": server | more}
        for server in ({}, {"command": "true"}, {"type": "local", "command": "true"}, {"type": "http"})
        for more in ({}, {"args": []}, {"tools": ["*"]}, {"args": [], "tools": ["*"]})
    ],
    "mcp_servers": [{"a": {}}, {"a": {"command": "true"}}, {"a": {"command": 1}}],
    "tools": [["mcp_*"], ["mcp_a_b"], ["mcp__a__b"], ["*"], {"write": False}],
    "permission": ["deny", {"edit": "deny"}, {"edit": {"*": "deny", "docs/**": "allow"}}, {"edit": False}],
}
# Each is a change of the whole text of a Markdown role.
SAVED = [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: "\n" + text,
    lambda text: text.replace("---\n", "---\n# A comment.\n", 1),
    lambda text: text.replace("---\n", "--- \n"),
    lambda text: text.replace("Use it.", "Use it: now."),
    lambda text: text.replace("Use it.", "Use it.\ndescription: Again."),
    lambda text: text.replace("Use it.", '"Use it.'),
    lambda text: text.replace("Use it.", ">\n  Use\n  it."),
    lambda text: text.replace("Use it.", "Use it.\nmodel:"),
    lambda text: text.replace("Use it.", "Use it.\ntools:"),
    lambda text: text.replace("description: Use it.\n", ""),
    lambda text: re.sub("name: .*\n", "", text),
    lambda text: text.replace("\n---\n", "\n"),
]


def _toml(value):
    return json.dumps(value).replace('": ', '" = ')


def _role(client, key=None, value=None):
    if client == "codex":
        keys = {"name": '"ID"', "description": '"Use it."', "developer_instructions": '"Work."'}
        return "".join(f"{k} = {v}\n" for k, v in (keys | ({key: _toml(value)} if key else {})).items())
    keys = {"name": "ID", "description": "Use it."} | ({key: json.dumps(value)} if key else {})
    return "".join(["---\n", *(f"{k}: {v}\n" for k, v in keys.items()), "---\nWork.\n"])


def mutations(client, seed, per_key):
    pick = random.Random(seed)
    found = [] if client == "codex" else [save(_role(client)) for save in SAVED]
    for key in [*sorted(KEYS[client]), "unheard_of"]:
        values = [value for value in VALUES if key != "name" or "ID" in str(value)]  # else it could not be told apart
        found += [
            _role(client, key, value) for value in pick.sample(values, min(per_key, len(values))) + INNER.get(key, [])
        ]
    return found


def public(client):
    """Each name gets `ID` at its end, so that no two are alike."""
    rows = [row for rows in corpus().values() for row in rows if row["path"].endswith(".toml") == (client == "codex")]
    name = re.compile(r"""^(name *[:=] *["']?[^"'\r\n#]*?)(?=["']?[ \t]*(?:#.*)?\r?$)""", re.MULTILINE)
    return [name.sub(r"\1-ID", row["text"].replace("ID", "Id"), count=1) for row in rows]
