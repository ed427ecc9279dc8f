"""GitHub Copilot CLI. Its role files are also VS Code's, whose keys and tools are therefore left alone."""

from rolegen.clients.base import plain_keys
from rolegen.clients.copilot import hooks, read, write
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
    name="copilot",
    title="Copilot CLI",
    layout=Layout(
        agents_dir=".github/agents",
        shares_folder=True,
        suffixes=(read.SUFFIX, ".md"),
        skills_dirs=(".github/skills",),
        settings_files=(hooks.HOOKS.file,),
        user_dir=in_home(".copilot", "COPILOT_HOME"),
    ),
    main_agent=MainAgent(
        instructions=(SHARED_INSTRUCTIONS, "CLAUDE.md", "GEMINI.md"),
        guideline_files=(".github/copilot-instructions.md",),
    ),
    format=FileFormat(
        parse=read.parse,
        read_settings=hooks.read_settings,
        recognises=lambda source: source.path.endswith(read.SUFFIX),
        also_reads=("claude",),
        own_words=r"[#]tool:",
        readonly_hint=read.READONLY_HINT,
        shell_hint="add `execute` to its tools",
        editing_hint="add `edit` to its tools",
        render=write.render,
        conflicts=write.conflicts,
        own_keys=plain_keys,
        inert_keys=("tools", "model", "include-custom-instructions", "user-invocable", "argument-hint"),
        tools_of=lambda role: set(read.entries(write.fields(role).get("tools", "all its caller's tools"))),
    ),
    guard=GuardAbilities(
        hooks=hooks.HOOKS,
        enforces_read_only=lambda role: True,
        grants_shell=lambda role: read.has_shell(write.fields(role)),
        names_role_in_hooks=True,
        guest_of=("claude", "COPILOT_PROJECT_DIR"),
        caveats=(
            "A hook that times out lets the write through, and so does an MCP tool that writes files.",
            "It can only list the tools that a role keeps, so one with no shell or no zone loses its MCP tools; "
            "`copilot.tools` names them.",
        ),
    ),
    live=LiveDriver(
        tested_version="1.0.102",
        load_driver=lazy_import(f"{__name__}.live", "Copilot"),
        read_records=lazy_import(f"{__name__}.records", "read_records"),
    ),
)
