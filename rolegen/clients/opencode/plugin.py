"""The plugin with which OpenCode runs the guard. OpenCode has no command hooks, so `plugin.js` forwards its events."""

from pathlib import Path

from rolegen.clients.hooks import Hooks

HOOKS = Hooks(
    file=".opencode/plugins/rolegen.js",
    entries={},
    base={},
    script=Path(__file__).with_suffix(".js").read_text("utf-8"),
)
