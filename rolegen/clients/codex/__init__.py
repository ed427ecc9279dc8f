"""Codex."""

from rolegen.clients.base import Client
from rolegen.clients.codex import hooks, read, settings, write

CLIENT = Client(
    name="codex",
    title="Codex",
    measured="0.169.0",
    agents_dir=".codex/agents",
    skills_dir=".agents/skills",
    suffixes=(".toml",),
    instructions=("AGENTS.md", "AGENTS.override.md"),
    readonly_hint=read.READONLY_HINT,
    settings_files=(settings.FILE, settings.HOOKS_FILE),
    hooks=hooks.HOOKS,
    render=write.render,
    parse=read.parse,
    conflicts=write.conflicts,
    own_keys=write.own_keys,
    holds_none=lambda role: False,
    grants_shell=lambda role: True,
    names_role_in_hooks=True,
    calls_only_when_asked=True,
    read_settings=settings.read_settings,
)
