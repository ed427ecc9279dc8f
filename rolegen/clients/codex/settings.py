"""Read the settings in `.codex/config.toml` and `.codex/hooks.json` that affect roles and hooks."""

import posixpath
import re
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import Registration, Settings
from rolegen.clients.guidelines import Reading
from rolegen.core.findings import Finding, Place, clip
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace

FILE = ".codex/config.toml"
HOOKS_FILE = ".codex/hooks.json"
READING = Reading(
    choices=(("AGENTS.override.md",), ("AGENTS.md",)),
    chooses_in_each_folder=True,
    personal=("AGENTS.override.md",),
    max_bytes=32_768,
    size_hint=f"shorten the file, or raise `project_doc_max_bytes` in {FILE}",
)
_THREAD_CAPS = ("max_concurrent_threads_per_session", "max_threads")
# The settings that keep roles from running: the table, the key, the value that does so, and its effect.
_DISABLING_SETTINGS = (
    ("agents", "enabled", False, "switches subagents off"),
    ("agents", "max_depth", 0, "switches subagents off"),
    ("features", "multi_agent", False, "switches subagents off for some models"),
    *(("agents", cap, 0, "stops Codex from starting") for cap in _THREAD_CAPS),
)


def _key_place(source: Source, table: str, key: str) -> Place:
    """Return the position of the first `key =` after `[table]`, or else the start of the file."""
    start = max(source.text.find(f"[{table}]"), 0)
    found = re.compile(rf"\b{key}\s*=").search(source.text, start)
    return source.place_at(found.start(), len(key)) if found else source.place()


def _reading(data: dict[str, Any]) -> Reading:
    limit, own_text, own_file = map(
        data.get, ("project_doc_max_bytes", "developer_instructions", "model_instructions_file")
    )
    fallbacks = [(str(name),) for name in config.array(data, "project_doc_fallback_filenames")]
    return READING._replace(
        choices=(*READING.choices, *fallbacks),
        max_bytes=min(limit, MAX_BYTES) if type(limit) is int and limit >= 0 else READING.max_bytes,
        more=(posixpath.normpath(posixpath.join(".codex", own_file)),) if isinstance(own_file, str) else (),
        from_settings=((FILE, own_text),) if isinstance(own_text, str) else (),
    )


def read_settings(workspace: Workspace, local: bool) -> Settings:
    settings = Settings()
    if found := config.read_config(workspace, HOOKS_FILE, settings):
        _, hooks = found
        settings.edit_hooks = config.edit_hooks(hooks)
    source, data = config.read_config(workspace, FILE, settings) or (Source(FILE, ""), {})
    settings.reading = _reading(data)
    agents = config.table(data, "agents")
    for table, key, off_value, effect in _DISABLING_SETTINGS:
        value = config.table(data, table).get(key)
        if type(value) is type(off_value) and value == off_value:  # in Python, `False == 0`
            message = f"`{table}.{key} = {str(off_value).lower()}` {effect}"
            settings.off.append(Finding(_key_place(source, table, key), message, f"remove this line from {FILE}"))
    for key in ("hooks", "codex_hooks"):
        if config.table(data, "features").get(key) is False:
            message = f"`features.{key} = false` turns every hook off"
            settings.hooks_off.append(Finding(_key_place(source, "features", key), message, f"remove it from {FILE}"))
    if not any(cap in agents for cap in _THREAD_CAPS):
        hint = f"to limit the cost of a run, set `{_THREAD_CAPS[0]}` under `[agents]` in {FILE}"
        settings.advice.append(Finding(Place(FILE), "no thread cap is set", hint))
    for name, entry in agents.items():
        if isinstance(entry, dict) and isinstance(entry.get("config_file"), str):
            path = posixpath.normpath(posixpath.join(".codex", entry["config_file"]))
            place = _key_place(source, f"agents.{name}", "config_file")
            settings.declared[path] = Registration(name, str(entry.get("description", "")), place)
            is_in_project = not path.startswith(("/", "../", ".codex/~")) and not re.search(r"[:\\]", path)
            if is_in_project and not workspace.exists(path) and not workspace.ignored([path]):
                message = f"Codex drops the role `{clip(name)}`: {clip(path)} does not exist"
                settings.faults.append(Finding(place, message, "correct the path, or remove the entry"))
    return settings
