"""Cursor. Its behaviour was measured with the loader in its SDK. The editor needs an account, and was not run."""

from rolegen.clients.cursor import format, guidelines, hooks
from rolegen.clients.guidelines import Reading
from rolegen.clients.protocol import (
    SHARED_INSTRUCTIONS,
    Client,
    FileFormat,
    GuardAbilities,
    Layout,
    MainAgent,
    in_home,
)

CLIENT = Client(
    name="cursor",
    title="Cursor",
    layout=Layout(
        agents_dir=".cursor/agents",
        suffixes=(".md", ".mdc", ".markdown"),
        skills_dirs=(".cursor/skills",),
        settings_files=(hooks.HOOKS.file,),
        user_dir=in_home(".cursor"),
    ),
    main_agent=MainAgent(
        instructions=(SHARED_INSTRUCTIONS, "CLAUDE.md"),
        reading=Reading(
            choices=((SHARED_INSTRUCTIONS, "CLAUDE.md", ".cursorrules"),),
            more=(f"{guidelines.FOLDER}**/*.mdc",),
            always_applies=lambda header: ["alwaysApply:", "true"] in map(str.split, header.split("\n")),
        ),
        built_in_roles=("generalPurpose", "explore", "bash", "shell", "debug"),
        guideline_files=(".cursorrules",),
        guideline_dirs=(guidelines.FOLDER,),
        guideline_faults=guidelines.check_file,
    ),
    format=FileFormat(
        parse=format.parse,
        read_settings=hooks.read_settings,
        recognises=format.recognises,
        also_reads=("claude",),
        client_terms=r"(?i:read-?only)",
        readonly_hint=format.READONLY_HINT,
        shell_hint="remove `readonly`, which blocks the shell",
        editing_hint="remove `readonly`",
        render=format.render,
        conflicts=format.conflicts,
        own_keys=format.own_keys,
        inert_keys=tuple(format.TABLE.keys),
    ),
    guard=GuardAbilities(
        hooks=hooks.HOOKS,
        enforces_read_only=format.is_readonly,
        grants_shell=lambda role: not format.is_readonly(role),
        caveats=(
            "In background and headless runs, Cursor may not send the events for a role's start and stop. "
            "The guard then checks no zone, and a verdict gets no receipt.",
        ),
    ),
)
