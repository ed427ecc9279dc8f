"""GitHub Copilot CLI. VS Code reads the same role files, so lint also accepts VS Code's keys and tools."""

import re

from rolegen.clients.copilot import format, hooks
from rolegen.clients.guidelines import Reading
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

_FOR_SOME_PATHS = r"""\n(?:applyTo|paths):(?! *["']?\*\*(?:/\*)?["']? *\n)"""

CLIENT = Client(
    name="copilot",
    title="Copilot CLI",
    layout=Layout(
        agents_dir=".github/agents",
        shares_folder=True,
        suffixes=(format.SUFFIX, ".md"),
        skills_dirs=(".github/skills",),
        prompt_dirs=(".github/prompts",),
        settings_files=(hooks.HOOKS.file,),
        user_dir=in_home(".copilot", "COPILOT_HOME"),
    ),
    main_agent=MainAgent(
        instructions=(SHARED_INSTRUCTIONS, "CLAUDE.md", "GEMINI.md"),
        reading=Reading(
            choices=((".github/copilot-instructions.md", SHARED_INSTRUCTIONS, "CLAUDE.md", "GEMINI.md"),),
            more=(".github/instructions/**/*.instructions.md", ".claude/rules/**/*.md"),
            always_applies=lambda header: not re.search(_FOR_SOME_PATHS, header),
            import_pattern=r"(?<![\w`\\])@([\w./-]*\w)",
            import_depth=8,
            ignores_imports_in=("GEMINI.md",),
        ),
        guideline_files=(".github/copilot-instructions.md",),
        built_in_roles=(
            *format.BUILT_IN_AGENTS,
            "agent",
            "ask",
            "edit",
            "plan",
            "Agent",
            "Ask",
            "Edit",
            "Plan",
            "Explore",
        ),
        agent_key_needs="",
        people_pick_roles=True,
    ),
    format=FileFormat(
        parse=format.parse,
        read_settings=hooks.read_settings,
        recognises=lambda source: source.path.endswith(format.SUFFIX),
        also_reads=("claude",),
        client_terms=r"[#]tool:",
        tools=format.TOOLS,
        readonly_hint=format.READONLY_HINT,
        shell_hint="add `execute` to its tools",
        editing_hint="add `edit` to its tools",
        editing_tool="edit",
        render=format.render,
        conflicts=format.conflicts,
        inert_keys=("tools", "model", "include-custom-instructions", "user-invocable", "argument-hint"),
        tools_of=lambda values: (set(format.entries(values.get("tools", "*"))), set()),
    ),
    guard=GuardAbilities(
        hooks=hooks.HOOKS,
        enforces_read_only=lambda role: not format.TABLE.can_edit(format.header_values(role)),
        grants_shell=lambda role: format.TABLE.has_shell(format.header_values(role)),
        runs_hooks_of=("claude", "COPILOT_PROJECT_DIR"),
        caveats=(
            "The guard does not block a write if its hook times out, or if an MCP tool makes the write.",
            "Copilot CLI can restrict a role only with a list of allowed tools, so a role with `shell: false` or "
            "`write: none` loses its MCP tools. To keep them, list the role's tools under `copilot.tools`.",
            "VS Code runs the same hooks, but does not say which role makes an edit. There a write outside a zone is "
            "only detected, receipts are marked `inferred`, and a return contract is not checked.",
            "By GitHub's documentation, the cloud agent does not say which role makes an edit either. The guard would "
            "then take a verifier for the main agent, and deny its verdict file.",
        ),
    ),
    live=LiveDriver(
        tested_version="1.0.102",
        load_driver=lazy_import(f"{__name__}.live", "Copilot"),
        read_records=lazy_import(f"{__name__}.live", "read_records"),
    ),
)
