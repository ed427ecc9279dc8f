"""Claude Code."""

from rolegen.clients.claude import format, hooks, settings, tools
from rolegen.clients.protocol import (
    Client,
    FileFormat,
    GuardAbilities,
    Layout,
    LiveDriver,
    MainAgent,
    Tools,
    in_home,
    lazy_import,
)

CLIENT = Client(
    name="claude",
    title="Claude Code",
    layout=Layout(
        agents_dir=format.FOLDER,
        suffixes=(".md", ".markdown"),
        skills_dirs=(".claude/skills",),
        settings_files=(settings.FILE, settings.LOCAL_FILE),
        root_markers=(settings.MARKETPLACE,),
        plugin_manifest=settings.MANIFEST,
        checkouts_dir=".claude/worktrees",
        user_dir=in_home(".claude", "CLAUDE_CONFIG_DIR"),
    ),
    main_agent=MainAgent(
        instructions=("CLAUDE.md",),
        guideline_files=(".claude/CLAUDE.md",),
        guideline_dirs=(".claude/rules/",),
        reading=settings.READING,
        built_in_roles=(
            "general-purpose",
            "Explore",
            "Plan",
            "Bash",
            "claude",
            "claude-code-guide",
            "statusline-setup",
        ),
        agent_key_needs="context: fork",
        matches_names_loosely=True,
        read_instead_of_agents_md=("CLAUDE.md", ".claude/CLAUDE.md"),
    ),
    format=FileFormat(
        parse=format.parse,
        read_settings=format.read_settings,
        recognises=lambda source: ".claude" in source.path,
        client_terms=r"\b(?:Bash|Grep|Glob|WebFetch|WebSearch|TodoWrite|AskUserQuestion)\b",
        tools=Tools(
            keys=("tools", "disallowedTools"),
            names=tuple(sorted(tools.KNOWN.difference(tools.NOT_FOR_ROLES))),
            editing=tools.EDITING_TOOLS,
            shells=tools.SHELLS,
            reading="Read",
            lacks=tools.lacks,
        ),
        readonly_hint=format.READONLY_HINT,
        shell_hint="add `Bash` to its tools",
        editing_hint="add `Write` to its tools",
        editing_tool="Write",
        render=format.render,
        has_guard_hooks=True,
        conflicts=format.conflicts,
        inert_keys=(
            "tools",
            "disallowedTools",
            "model",
            "effort",
            "maxTurns",
            "color",
            "skills",
            "memory",
            "background",
        ),
        tools_of=tools.reach,
    ),
    guard=GuardAbilities(
        hooks=hooks.HOOKS,
        enforces_read_only=lambda role: not tools.can_edit(format.header_values(role)),
        grants_shell=lambda role: tools.has_shell(format.header_values(role)),
        own_files=format.memory_files,
        role_prefixes=settings.role_prefixes,
        caveats=(
            "If Claude Code is started in a subfolder, it enforces the zones of roles only in a trusted workspace, "
            "and the guard does not check the main agent's edits or run the `on_stop` check.",
            "A role keeps its MCP tools, and the guard does not block an MCP tool that writes files. "
            "To remove such a tool from a role, list it under `claude.disallowedTools`.",
        ),
    ),
    live=LiveDriver(
        tested_version="2.1.358",
        load_driver=lazy_import(f"{__name__}.live", "Claude"),
        read_records=lazy_import(f"{__name__}.live", "read_records"),
    ),
)
