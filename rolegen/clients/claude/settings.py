"""Read the settings in `.claude/settings.json` that affect roles and hooks."""

import json
import re

from rolegen.clients import config
from rolegen.clients.base import Settings
from rolegen.clients.claude import plugin
from rolegen.clients.guidelines import Reading
from rolegen.core.findings import Finding, Place
from rolegen.core.workspace import Workspace

FILE = ".claude/settings.json"
LOCAL_FILE = ".claude/settings.local.json"
READING = Reading(
    choices=(("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md", ".claude/AGENTS.md")),
    skips_empty=True,
    personal=("CLAUDE.local.md",),
    more=(".claude/rules/**/*.md",),
    always_applies=lambda header: "\npaths:" not in header,
    import_pattern=r"(?<![^\s*_])@([\w./-]*\w)",
    import_depth=4,
    drops_comments=True,
)
# Matches an entry of `permissions.deny` such as `Agent`, `Agent(verifier)` or `Edit(docs/**)`.
_DENY_ENTRY = re.compile(r"(Agent|Task|Edit|Write)(?:\((.*)\))?")


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    plugin.read_plugins(workspace, settings)
    paths = (FILE, LOCAL_FILE) if local else (FILE,)
    excluded: list[str] = []
    for path in paths:
        if not (found := config.read_config(workspace, path, settings)):
            continue
        source, data = found
        settings.edit_hooks += config.edit_hooks(data)
        excluded += map(str, config.array(data, "claudeMdExcludes"))
        if str(config.table(data, "env").get("CLAUDE_CODE_DISABLE_CLAUDE_MDS")).lower() in ("1", "true"):
            excluded.append("**")
        if "disableAllHooks" in data:
            place = source.find('"disableAllHooks"')
            off = Finding(place, "`disableAllHooks` turns every hook off", f"remove it from {path}")
            # The local file is read last, and overrides the shared one.
            settings.hooks_off = [off] if data["disableAllHooks"] is True else []
        for entry in config.array(config.table(data, "permissions"), "deny"):
            if parsed := _DENY_ENTRY.fullmatch(str(entry).strip()):
                tool, argument = parsed[1], (parsed[2] or "").strip()
                _add_denial(settings, tool, argument, source.find(json.dumps(entry, ensure_ascii=False)))
    settings.reading = READING._replace(excluded=tuple(excluded))
    return settings


def _add_denial(settings: Settings, tool: str, argument: str, place: Place) -> None:
    """Add the effect of the entry `tool(argument)` of `permissions.deny` to `settings`."""
    hint = "remove this entry from `permissions.deny`"
    if tool in ("Agent", "Task"):
        if argument in ("", "*"):
            settings.off.append(Finding(place, f"denying `{tool}` switches every subagent off", hint))
        else:
            settings.hidden[argument] = Finding(place, f"the settings deny calling `{argument}`", hint)
    elif tool == "Write" and not argument:
        settings.denied.append(("**", place))
    elif tool == "Edit" and argument and not argument.startswith(("//", "~")):  # those are not relative to the project
        glob = argument.removeprefix("./").strip("/")
        if "/" not in argument.rstrip("/"):  # as in .gitignore, such a pattern matches at any depth
            glob = f"**/{glob}"
        settings.denied.append((glob, place))
