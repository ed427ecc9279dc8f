"""Claude Code."""

from rolegen.clients.claude import hooks, instructions, keys, plugin, read, settings, tools, write
from rolegen.clients.protocol import Client, in_home, late

CLIENT = Client(
    name="claude",
    title="Claude Code",
    measured="2.1.358",
    agents_dir=read.FOLDER,
    suffixes=(".md", ".markdown"),
    skills_dirs=(".claude/skills",),
    settings_files=(settings.FILE, settings.LOCAL_FILE),
    root_markers=(plugin.MARKETPLACE,),
    plugin_manifest=plugin.MANIFEST,
    checkouts_dir=".claude/worktrees",
    instructions=(instructions.FILE,),
    guideline_files=(f".claude/{instructions.FILE}",),
    guideline_dirs=(".claude/rules/",),
    delegation_file=instructions.delegation_file,
    parse=read.parse,
    read_settings=settings.read_settings,
    recognises=lambda source: ".claude" in source.path,
    own_words=r"\b(?:Bash|Grep|Glob|WebFetch|WebSearch|TodoWrite|AskUserQuestion)\b",
    readonly_hint=keys.READONLY_HINT,
    shell_hint="add `Bash` to its tools",
    editing_hint="add `Write` to its tools",
    user_dir=in_home(".claude", "CLAUDE_CONFIG_DIR"),
    hides_shared=(instructions.FILE, f".claude/{instructions.FILE}"),
    inert_keys=("tools", "disallowedTools", "model", "effort", "maxTurns", "color", "skills", "memory", "background"),
    tools_of=write.tools_of,
    render=write.render,
    conflicts=write.conflicts,
    own_keys=write.own_keys,
    hooks=hooks.HOOKS,
    holds_none=lambda role: True,
    grants_shell=lambda role: tools.has_shell(write.fields(role)),
    names_role_in_hooks=True,
    own_files=write.own_files,
    role_prefixes=plugin.prefixes,
    release_keys=("tools", "disallowedTools", "hooks"),
    caveats=(
        "Started in a subfolder, it holds roles to their zones only in a trusted workspace, "
        "and neither guards the main agent nor runs the stop check.",
        "A role keeps its MCP tools, and one that writes files is not stopped; `claude.disallowedTools` takes it away.",
    ),
    load_driver=late(f"{__name__}.live", "Claude"),
    read_records=late(f"{__name__}.records", "read_records"),
)
