"""Gemini CLI."""

from rolegen.clients.gemini import format, settings
from rolegen.clients.guidelines import Reading
from rolegen.clients.protocol import (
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
    name="gemini",
    title="Gemini CLI",
    layout=Layout(
        agents_dir=format.FOLDER,
        suffixes=(".md",),
        skills_dirs=(".gemini/skills",),
        settings_files=(settings.FILE,),
        user_dir=in_home(".gemini"),
    ),
    main_agent=MainAgent(
        instructions=("GEMINI.md",),
        built_in_roles=format.BUILT_IN_AGENTS,
        guideline_files=("GEMINI.md",),
        reading=Reading(choices=(("GEMINI.md",),), import_pattern=r"(?<!\S)@([./a-zA-Z]\S*)", import_depth=5),
    ),
    format=FileFormat(
        parse=format.parse,
        read_settings=settings.read_settings,
        recognises=lambda source: (
            ".gemini" in source.path or (source.path.endswith(".md") and format.lists_gemini_tools(source))
        ),
        client_terms=r"\b(?:run_shell_command|grep_search|read_file|write_file)\b",
        tools=format.TOOLS,
        readonly_hint=format.READONLY_HINT,
        shell_hint="add `run_shell_command` to its tools",
        editing_hint="add `write_file` to its tools",
        editing_tool="write_file",
        render=format.render,
        conflicts=format.conflicts,
        after_render="Gemini CLI ignores a new or changed role until you start Gemini CLI and acknowledge the role.",
        inert_keys=("tools", "model", "temperature", "max_turns", "timeout_mins", "display_name"),
        tools_of=lambda values: (set(map(str, values.get("tools", ["*"]))), set()),
    ),
    guard=GuardAbilities(
        hooks=settings.HOOKS,
        enforces_read_only=lambda role: not format.TABLE.can_edit(format.header_values(role)),
        grants_shell=lambda role: format.TABLE.has_shell(format.header_values(role)),
        caveats=(
            "Gemini CLI does not tell hooks which agent is writing. The guard therefore lets only one role run "
            "at a time, and treats every edit during that run as that role's.",
            "The guard does not block a write if its hook times out, or if an MCP tool makes the write.",
            "If Gemini CLI is started in a subfolder, it loads neither the roles nor the guard.",
        ),
    ),
    live=LiveDriver(
        tested_version="0.72.0",
        load_driver=lazy_import(f"{__name__}.live", "Gemini"),
        read_records=lazy_import(f"{__name__}.live", "read_records"),
    ),
)
