"""Claude Code."""

from rolegen.clients.base import Client
from rolegen.clients.claude import hooks, keys, read, settings, tools, write

CLIENT = Client(
    name="claude",
    title="Claude Code",
    measured="2.1.358",
    agents_dir=".claude/agents",
    skills_dir=".claude/skills",
    suffixes=(".md", ".markdown"),
    instructions=("CLAUDE.md",),
    readonly_hint=keys.READONLY_HINT,
    settings_files=(settings.FILE, settings.LOCAL_FILE),
    hooks=hooks.HOOKS,
    render=write.render,
    parse=read.parse,
    conflicts=write.conflicts,
    own_keys=write.own_keys,
    holds_none=lambda role: True,
    grants_shell=lambda role: tools.has_shell(write.fields(role)),
    names_role_in_hooks=True,
    calls_only_when_asked=False,
    read_settings=settings.read_settings,
)
