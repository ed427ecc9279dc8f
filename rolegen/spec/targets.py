"""The names of the clients. Each is a folder under `rolegen/clients/`."""

TARGETS = ("claude", "cursor", "codex", "copilot", "gemini", "opencode")
# The clients of a spec that has no `targets`. Do not add to it: that would change the output of existing projects.
DEFAULT_TARGETS = ("claude", "cursor", "codex")
# Client-specific keys that people put directly on a role by mistake, each with the client that it belongs under.
CLIENT_OF_KEY = {"tools": "claude", "color": "claude"}
