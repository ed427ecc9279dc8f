"""Codex."""

from rolegen.clients import hooks
from rolegen.clients.base import Client
from rolegen.clients.codex import read, settings, write

# No variable names the project root, so the command walks up to the nearest folder that has a guard.
_FIND_ROOT = f'd=$PWD; while [ -n "$d" ] && [ ! -f "$d/{hooks.ENTRY_POINT}" ]; do d=${{d%/*}}; done; '
_HOOKS = hooks.Hooks(
    settings.HOOKS_FILE,
    hooks.grouped(hooks.commands("codex", "$d", _FIND_ROOT), "apply_patch", "Bash|.*spawn_agent"),
    {},
    "Codex skips hooks in silence until you trust them: start it here once, trust the project, and see /hooks.",
)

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
    hooks=_HOOKS,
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
