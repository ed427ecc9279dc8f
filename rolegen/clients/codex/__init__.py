"""Codex."""

from rolegen.clients.base import Client
from rolegen.clients.codex import read, settings, write

CLIENT = Client(
    name="codex",
    title="Codex",
    measured="0.169.0",
    agents_dir=".codex/agents",
    skills_dir=".agents/skills",
    suffixes=(".toml",),
    instructions=("AGENTS.md", "AGENTS.override.md"),
    readonly_hint=read.READONLY_HINT,
    render=write.render,
    parse=read.parse,
    conflicts=write.conflicts,
    holds_none=lambda role: False,
    grants_shell=lambda role: True,
    names_role_in_hooks=True,
    read_settings=settings.read_settings,
)
