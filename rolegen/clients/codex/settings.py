"""Read the settings in `.codex/config.toml` and `.codex/hooks.json` that affect roles and hooks."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import Registration, Settings
from rolegen.clients.codex import keys
from rolegen.clients.guidelines import Reading
from rolegen.clients.table import Fault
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
# The keys for which an invalid value stops Codex. It ignores some others, such as `notify`, in a project's settings.
_STRICT_KEYS = """agents features hooks mcp_servers tools model model_reasoning_effort sandbox_mode approval_policy
    web_search developer_instructions project_doc_max_bytes project_doc_fallback_filenames""".split()  # noqa: SIM905
_EDITING_TOOLS = ("apply_patch", "Write", "Edit")
_THREAD_CAPS = ("max_concurrent_threads_per_session", "max_threads")
_FOR_SOME_MODELS = "switches subagents off for some models"
# The settings that keep roles from running: the table, the key, the value that does so, and its effect.
_DISABLING_SETTINGS = (
    ("agents", "enabled", False, "switches subagents off"),
    ("agents", "max_depth", 0, _FOR_SOME_MODELS),
    ("features", "multi_agent", False, _FOR_SOME_MODELS),
    *(("agents", cap, 0, "stops Codex from starting") for cap in _THREAD_CAPS),
)


def _key_place(source: Source, table: str, key: str) -> Place:
    """Return the position of the first `key =` after `[table]`, or else the start of the file."""
    start = max(source.text.find(f"[{table}]"), 0)
    found = re.compile(rf"\b{key}\s*=").search(source.text, start)
    return source.place_at(found.start(), len(key)) if found else source.place()


def _fatal_values(source: Source, data: dict[str, Any]) -> Iterator[Finding]:
    for key in filter(data.__contains__, _STRICT_KEYS):
        faults = list(keys.CHECKS[key](key, data[key]))
        if key == "approval_policy" and data[key] == "untrusted":
            faults.append(Fault("`untrusted` is no longer a value of `approval_policy`", "remove this line"))
        start = re.search(rf"^[ \t\[]*{key}\b", source.text, re.MULTILINE)
        place = source.place_at(start.end() - len(key), len(key)) if start else source.place()
        for fault in faults:
            yield Finding(place, f"Codex does not start with this file: {fault.message}", fault.help)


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
        settings.hooks = config.user_hooks(*found, config.BLOCKING_EVENTS, *_EDITING_TOOLS)
    source, data = config.read_config(workspace, FILE, settings) or (Source(FILE, ""), {})
    config.stop_if_invalid(settings, "Codex", FILE)
    settings.off += _fatal_values(source, data)
    settings.hooks += config.user_hooks(source, data, config.BLOCKING_EVENTS, *_EDITING_TOOLS)
    settings.reading = _reading(data)
    agents = config.table(data, "agents")
    for table, key, off_value, effect in _DISABLING_SETTINGS:
        value = config.table(data, table).get(key)
        if type(value) is type(off_value) and value == off_value:  # in Python, `False == 0`
            message = f"`{table}.{key} = {str(off_value).lower()}` {effect}"
            off = Finding(_key_place(source, table, key), message, f"remove this line from {FILE}")
            settings.off.append(off._replace(severity="warning") if effect == _FOR_SOME_MODELS else off)
    for key in ("hooks", "codex_hooks"):
        if config.table(data, "features").get(key) is False:
            message = f"`features.{key} = false` turns every hook off"
            settings.hooks_off.append(Finding(_key_place(source, "features", key), message, f"remove it from {FILE}"))
    if not any(cap in agents for cap in _THREAD_CAPS):
        hint = f"to limit the cost of a run, set `{_THREAD_CAPS[0]}` under `[agents]` in {FILE}"
        settings.advice.append(Finding(Place(FILE), "no thread cap is set", hint))
    for name, entry in agents.items():
        if isinstance(entry, dict) and "config_file" not in entry:
            settings.defined_roles.add(name)
        if isinstance(entry, dict) and isinstance(entry.get("config_file"), str):
            path = posixpath.normpath(posixpath.join(".codex", entry["config_file"]))
            place = _key_place(source, f"agents.{name}", "config_file")
            settings.declared[path] = Registration(name, str(entry.get("description", "")), place)
            is_in_project = not path.startswith(("/", "../", ".codex/~")) and not re.search(r"[:\\]", path)
            if is_in_project and not workspace.exists(path) and not workspace.ignored([path]):
                message = f"Codex drops the role `{clip(name)}`: {clip(path)} does not exist"
                settings.faults.append(Finding(place, message, "correct the path, or remove the entry"))
    return settings
