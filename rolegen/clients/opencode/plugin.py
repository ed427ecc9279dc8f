"""How OpenCode starts the guard: it has no command hooks, so a plugin hands each event on."""

from pathlib import Path

from rolegen.clients.hooks import Hooks

HOOKS = Hooks(".opencode/plugins/rolegen.js", {}, {}, script=Path(__file__).with_suffix(".js").read_text("utf-8"))
