"""Codex."""

from rolegen.clients.codex import hooks, read, settings, write
from rolegen.clients.protocol import SHARED_INSTRUCTIONS, Client, in_home, late

CLIENT = Client(
    name="codex",
    title="Codex",
    measured="0.169.0",
    agents_dir=".codex/agents",
    suffixes=(".toml",),
    skills_dirs=(".agents/skills", ".codex/skills"),
    settings_files=(settings.FILE, settings.HOOKS_FILE),
    root_markers=(settings.FILE,),
    instructions=(SHARED_INSTRUCTIONS, "AGENTS.override.md"),
    parse=read.parse,
    read_settings=settings.read_settings,
    recognises=read.recognises,
    own_words=r"(?i:sandbox|apply_patch|fork_turns)",
    readonly_hint=read.READONLY_HINT,
    user_dir=in_home(".codex", "CODEX_HOME"),
    inert_keys=("model", "model_reasoning_effort", "model_verbosity", "nickname_candidates"),
    render=write.render,
    conflicts=write.conflicts,
    own_keys=write.own_keys,
    intent_keys=("sandbox_mode",),
    hooks=hooks.HOOKS,
    holds_none=lambda role: False,
    grants_shell=lambda role: True,
    names_role_in_hooks=True,
    calls_only_when_asked=True,
    spawn_options='fork_turns="none"',
    spawn_advice={
        "en": 'On Codex, spawn with the role\'s name as `agent_type` and `fork_turns="none"`.',
        "ru": 'В Codex запускай роль с её именем в `agent_type` и с `fork_turns="none"`.',
    },
    load_driver=late(f"{__name__}.live", "Codex"),
    read_records=late(f"{__name__}.records", "read_records"),
)
