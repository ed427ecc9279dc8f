"""Claude Code."""

from typing import TYPE_CHECKING

from rolegen.clients.claude import hooks, instructions, keys, plugin, read, settings, tools, write
from rolegen.clients.protocol import Client

if TYPE_CHECKING:
    from rolegen.clients.driver import Driver
    from rolegen.clients.records import Checkouts, Records


def _load_driver() -> "Driver":
    from rolegen.clients.claude.live import Claude

    return Claude()


def _read_records(checkouts: "Checkouts") -> "Records":
    from rolegen.clients.claude.records import read_records

    return read_records(checkouts)


CLIENT = Client(
    name="claude",
    title="Claude Code",
    measured="2.1.358",
    agents_dir=read.FOLDER,
    suffixes=(".md", ".markdown"),
    skills_dirs=(".claude/skills",),
    settings_files=(settings.FILE, settings.LOCAL_FILE),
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
    ),
    load_driver=_load_driver,
    read_records=_read_records,
)
