"""The names of the clients. Each is a folder under `rolegen/clients/`."""

TARGETS = ("claude", "cursor", "codex", "copilot", "gemini", "opencode")
# What a spec with no `targets` renders. It never grows, so that a new client changes nobody's output.
DEFAULT_TARGETS = ("claude", "cursor", "codex")
# The clients that can be started as the adversarial reviewer.
REVIEWERS = ("claude", "codex")
# Keys that people write on a role, and the client under whose name they belong.
OWNER_OF_KEY = {"tools": "claude", "color": "claude"}
