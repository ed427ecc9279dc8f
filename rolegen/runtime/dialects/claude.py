"""Claude Code."""

from .base import Dialect


class Claude(Dialect):
    client = "claude"
    guests = (("cursor_version", "cursor"),)
    shells = ("Bash", "PowerShell")


DIALECT = Claude()
