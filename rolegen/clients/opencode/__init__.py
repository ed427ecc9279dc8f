"""OpenCode."""

from rolegen.clients.opencode import plugin, read, settings, write
from rolegen.clients.protocol import (
    SHARED_INSTRUCTIONS,
    Client,
    FileFormat,
    GuardAbilities,
    Layout,
    LiveDriver,
    MainAgent,
    lazy_import,
)
from rolegen.core.files import config_folder

CLIENT = Client(
    name="opencode",
    title="OpenCode",
    layout=Layout(
        agents_dir=".opencode/agents",
        other_agents_dirs=(".opencode/agent",),
        suffixes=(".md",),
        skills_dirs=(".opencode/skills",),
        settings_files=(*settings.FILES, plugin.HOOKS.file),
        user_dir=lambda: config_folder().with_name("opencode"),
    ),
    main_agent=MainAgent(
        instructions=(SHARED_INSTRUCTIONS,),
    ),
    format=FileFormat(
        parse=read.parse,
        read_settings=settings.read_settings,
        recognises=read.recognises,
        own_words=r"\b(?:webfetch|todowrite)\b",
        readonly_hint=read.READONLY_HINT,
        shell_hint="remove `bash: deny`",
        editing_hint="remove `edit: deny`",
        render=write.render,
        conflicts=write.conflicts,
        own_keys=write.own_keys,
        inert_keys=("model", "mode", "temperature", "top_p", "steps", "color", "hidden", "variant"),
    ),
    guard=GuardAbilities(
        hooks=plugin.HOOKS,
        enforces_read_only=lambda role: True,
        grants_shell=lambda role: read.allows(write.fields(role), "bash"),
        names_role_in_hooks=True,
        caveats=(
            "The guard is a plugin, which `--pure` skips. An MCP tool that writes files is not stopped.",
            "With a plugin and no network it waits 70 s at its start, unless `npm_config_offline=true` is set.",
        ),
    ),
    live=LiveDriver(
        tested_version="1.19.5",
        load_driver=lazy_import(f"{__name__}.live", "OpenCode"),
        read_records=lazy_import(f"{__name__}.records", "read_records"),
    ),
)
