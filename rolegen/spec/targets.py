"""The names of the clients. Each is a folder under `rolegen/clients/`."""

TARGETS = ("claude", "cursor", "codex")
# What a spec with no `targets` renders. It never grows, so that a new client changes nobody's output.
DEFAULT_TARGETS = ("claude", "cursor", "codex")
