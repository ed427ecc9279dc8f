"""OpenCode."""

from rolegen.clients.guidelines import Reading
from rolegen.clients.opencode import format, plugin, settings
from rolegen.clients.protocol import (
    SHARED_INSTRUCTIONS,
    Client,
    FileFormat,
    GuardAbilities,
    Layout,
    LiveDriver,
    MainAgent,
    Tools,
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
        agent_key_needs="",
        built_in_roles=("build", "plan", "general", "explore"),
        reading=Reading(choices=((SHARED_INSTRUCTIONS,), ("CLAUDE.md",), ("CONTEXT.md",))),
    ),
    format=FileFormat(
        parse=format.parse,
        read_settings=settings.read_settings,
        recognises=format.recognises,
        client_terms=r"\b(?:webfetch|todowrite)\b",
        tools=Tools(keys=("permission", "tools"), reading="read", lacks=format.lacks),
        readonly_hint=format.READONLY_HINT,
        shell_hint="remove `bash: deny`",
        editing_hint="remove `edit: deny`",
        render=format.render,
        conflicts=format.conflicts,
        has_name_key=False,
        inert_keys=("model", "mode", "temperature", "top_p", "steps", "color", "hidden", "variant"),
    ),
    guard=GuardAbilities(
        hooks=plugin.HOOKS,
        enforces_read_only=lambda role: not format.allows(format.header_values(role), "edit"),
        grants_shell=lambda role: format.allows(format.header_values(role), "bash"),
        caveats=(
            "On OpenCode the guard is a plugin, so it does not run with `--pure`. "
            "It also does not block an MCP tool that writes files.",
            "If a project has a plugin and there is no network, OpenCode waits 70 seconds when it starts. "
            "Set the environment variable `npm_config_offline=true` to avoid the wait.",
        ),
    ),
    live=LiveDriver(
        tested_version="1.19.5",
        load_driver=lazy_import(f"{__name__}.live", "OpenCode"),
        read_records=lazy_import(f"{__name__}.live", "read_records"),
    ),
)
