"""Codex."""

from rolegen.clients.codex import format, hooks, settings
from rolegen.clients.protocol import (
    SHARED_INSTRUCTIONS,
    Client,
    FileFormat,
    GuardAbilities,
    Layout,
    LiveDriver,
    MainAgent,
    in_home,
    lazy_import,
)

CLIENT = Client(
    name="codex",
    title="Codex",
    layout=Layout(
        agents_dir=".codex/agents",
        suffixes=(".toml",),
        skills_dirs=(".agents/skills", ".codex/skills"),
        settings_files=(settings.FILE, settings.HOOKS_FILE),
        root_markers=(settings.FILE,),
        user_dir=in_home(".codex", "CODEX_HOME"),
    ),
    main_agent=MainAgent(
        instructions=(SHARED_INSTRUCTIONS, "AGENTS.override.md"),
        reading=settings.READING,
        built_in_roles=("default", "explorer", "worker"),
        calls_only_when_asked=True,
        spawn_options='fork_turns="none"',
        spawn_advice={
            "en": 'On Codex, spawn with the role\'s name as `agent_type` and `fork_turns="none"`.',
            "ru": 'В Codex запускай роль с её именем в `agent_type` и с `fork_turns="none"`.',
        },
    ),
    format=FileFormat(
        parse=format.parse,
        read_settings=settings.read_settings,
        recognises=format.recognises,
        client_terms=r"(?i:sandbox|apply_patch|fork_turns)",
        readonly_hint=format.READONLY_HINT,
        enforces_readonly=False,
        render=format.render,
        conflicts=format.conflicts,
        own_keys=format.own_keys,
        intent_keys=("sandbox_mode",),
        inert_keys=("model", "model_reasoning_effort", "model_verbosity", "nickname_candidates"),
    ),
    guard=GuardAbilities(
        hooks=hooks.HOOKS,
        enforces_read_only=lambda role: False,
        grants_shell=lambda role: True,
    ),
    live=LiveDriver(
        tested_version="0.173.0",
        load_driver=lazy_import(f"{__name__}.live", "Codex"),
        read_records=lazy_import(f"{__name__}.live", "read_records"),
    ),
)
