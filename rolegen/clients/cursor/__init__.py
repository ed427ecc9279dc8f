"""Cursor, as measured on the loader in its SDK. The editor itself needs an account and was not run."""

from rolegen.clients.base import Client, Settings
from rolegen.clients.cursor import hooks, read, write

CLIENT = Client(
    name="cursor",
    title="Cursor",
    measured="SDK 1.5.3",
    agents_dir=".cursor/agents",
    skills_dir=".cursor/skills",
    suffixes=(".md", ".mdc", ".markdown"),
    instructions=("AGENTS.md", "CLAUDE.md"),
    readonly_hint=read.READONLY_HINT,
    settings_files=(hooks.HOOKS.file,),
    hooks=hooks.HOOKS,
    render=write.render,
    parse=read.parse,
    conflicts=write.conflicts,
    own_keys=write.own_keys,
    holds_none=write.is_readonly,
    grants_shell=lambda role: not write.is_readonly(role),
    names_role_in_hooks=False,
    calls_only_when_asked=False,
    read_settings=lambda root, local: Settings(),
)
