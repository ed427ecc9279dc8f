"""Role files on which lint is compared with the real clients: the public corpus, and mutations of each key.

`ID` in a file is a placeholder. The test replaces it with a unique id, by which it recognizes the role.
"""

import json
import random
import re
from importlib import import_module

from support.samples import corpus

# The keys that each client supports in a role file.
KEYS = {
    name: import_module(f"rolegen.clients.{name}.format").TABLE.keys
    for name in ("claude", "codex", "copilot", "gemini", "opencode")
}
# Values of many types and lengths, to try with any key.
VALUES = ["ID", "Two ID", "-ID", "a:ID", "", "ID" + "x" * 300, 7, -1, 0.5, True, False, [], ["ID"], [1], {}, {"a": "b"}]
# More values to try with particular keys.
VALUES_BY_KEY = {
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
# Changes to the whole text of a Markdown role file.
TEXT_CHANGES = [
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
    """Return the text of a minimal role file for the client, with `key` set to `value` if a key is given."""
    if client == "codex":
        keys = {"name": '"ID"', "description": '"Use it."', "developer_instructions": '"Work."'}
        if key:
            keys[key] = _toml(value)
        return "".join(f"{k} = {v}\n" for k, v in keys.items())
    keys = {"name": "ID", "description": "Use it."}
    if key:
        keys[key] = json.dumps(value)
    return "".join(["---\n", *(f"{k}: {v}\n" for k, v in keys.items()), "---\nWork.\n"])


def mutations(client, seed, per_key):
    """Return role files in which each key has `per_key` random values, and the files that `TEXT_CHANGES` make."""
    rng = random.Random(seed)
    found = [] if client == "codex" else [change(_role(client)) for change in TEXT_CHANGES]
    for key in [*sorted(KEYS[client]), "unheard_of"]:
        # A name must contain `ID`, or the test could not recognize the role.
        values = [value for value in VALUES if key != "name" or "ID" in str(value)]
        chosen = rng.sample(values, min(per_key, len(values))) + VALUES_BY_KEY.get(key, [])
        found += [_role(client, key, value) for value in chosen]
    return found


def public_roles(client):
    """Return the corpus's role files in the client's format, with `-ID` added to each name to make it unique."""
    wants_toml = client == "codex"
    rows = [row for rows in corpus().values() for row in rows if row["path"].endswith(".toml") == wants_toml]
    # Matches `name: reviewer` or `name = "reviewer`, up to any closing quote or comment.
    name = re.compile(r"""^(name *[:=] *["']?[^"'\r\n#]*?)(?=["']?[ \t]*(?:#.*)?\r?$)""", re.MULTILINE)
    return [name.sub(r"\1-ID", row["text"].replace("ID", "Id"), count=1) for row in rows]
