"""Check the keys of a Codex role. Codex drops the whole role if it has an unknown key or an invalid value."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from rolegen.clients import config
from rolegen.clients.base import KEY_SIMILARITY, unknown_name_help
from rolegen.core.findings import clip, nearest, suggest

REQUIRED = ("name", "description", "developer_instructions")
# The keys that accept only certain values.
CHOICES = {
    "sandbox_mode": ("read-only", "workspace-write", "danger-full-access"),
    "approval_policy": ("untrusted", "on-failure", "on-request", "never"),
    "web_search": ("disabled", "cached", "indexed", "live"),
    "model_verbosity": ("low", "medium", "high"),
    "model_reasoning_summary": ("auto", "concise", "detailed", "none"),
    "model_auto_compact_token_limit_scope": ("total", "body_after_prefix"),
    "personality": ("none", "friendly", "pragmatic"),
    "approvals_reviewer": ("user", "auto_review", "guardian_subagent"),
    "file_opener": ("vscode", "vscode-insiders", "windsurf", "cursor", "none"),
    "forced_login_method": ("chatgpt", "api"),
    "cli_auth_credentials_store": ("file", "keyring", "auto", "ephemeral"),
    "mcp_oauth_credentials_store": ("auto", "file", "keyring"),
}
# The other keys, by the type of their value. A role file also accepts every key of config.toml.
_KEYS_BY_TYPE: dict[type, str] = {
    str: """name description developer_instructions model model_provider model_reasoning_effort
        model_instructions_file model_catalog_json instructions compact_prompt service_tier review_model profile
        default_permissions plan_mode_reasoning_effort oss_provider forced_chatgpt_workspace_id mcp_oauth_callback_url
        js_repl_node_path sqlite_home log_dir apps_mcp_product_sku openai_base_url chatgpt_base_url
        experimental_compact_prompt_file experimental_thread_store_endpoint experimental_realtime_ws_base_url
        experimental_realtime_webrtc_call_base_url experimental_realtime_ws_model
        experimental_realtime_ws_backend_prompt
        experimental_realtime_ws_startup_context experimental_realtime_start_instructions""",
    int: """model_context_window model_auto_compact_token_limit tool_output_token_limit project_doc_max_bytes
        background_terminal_max_timeout model_post_turn_compact_threshold_percent mcp_oauth_callback_port
        mcp_optional_startup_grace_ms thread_unload_delay_secs""",
    bool: """allow_login_shell include_apps_instructions include_permissions_instructions
        include_environment_context hide_agent_reasoning show_raw_agent_reasoning allow_symlinked_codex_home
        include_collaboration_mode_instructions include_environment_context_time suppress_unstable_features_warning
        check_for_update_on_startup experimental_use_unified_exec_tool disable_paste_burst""",
    list: "nickname_candidates notify project_doc_fallback_filenames project_root_markers js_repl_node_module_dirs",
    dict: """mcp_servers skills features tools sandbox_workspace_write shell_environment_policy hooks agents
        permissions apps plugins memories model_providers history profiles projects analytics otel tui auto_review
        responses_api_metadata orchestrator cloud audio realtime ghost_snapshot notice feedback windows desktop
        marketplaces tool_suggest goals browser_use computer_use""",
}
TYPES = {key: kind for kind, keys in _KEYS_BY_TYPE.items() for key in keys.split()}
_TYPE_NAMES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "a table"}
_MAY_BE_NEGATIVE = ("model_context_window", "model_auto_compact_token_limit")
# The tables in which an entry must not be a string, unless its name starts with `default_`.
_TABLES_WITHOUT_TEXT = (
    "agents",
    "apps",
    "features",
    "marketplaces",
    "model_providers",
    "permissions",
    "plugins",
    "profiles",
    "projects",
)
# An MCP server has either a `command` or a `url`. These are the keys that belong to each of the two.
_TRANSPORT_KEYS = {
    "command": ("command", "args", "env", "env_vars", "cwd"),
    "url": ("url", "bearer_token_env_var", "http_headers", "env_http_headers"),
}
_SERVER_TYPES = {"command": str, "url": str, "args": list, "env": dict, "enabled": bool, "enabled_tools": list}
# Hints for keys that other tools use.
_HINTS_BY_KEY = {
    "readonly": 'set `sandbox_mode = "read-only"`',
    "prompt": "rename it to `developer_instructions`",
    "system_prompt": "rename it to `developer_instructions`",
}


class KeyFault(NamedTuple):
    """Why Codex rejects a key or its value, and how to fix it."""

    message: str
    help: str


def check_key(key: str, value: Any, known: frozenset[str]) -> KeyFault | None:
    """Return why Codex would reject a top-level key, or None if it is valid or is among the `known` names."""
    if key in known:
        return None
    if key in CHOICES:
        is_granular_policy = key == "approval_policy" and isinstance(value, dict) and "granular" in value
        if value in CHOICES[key] or is_granular_policy:
            return None
        return KeyFault(f"`{clip(str(value))}` is not a value of `{key}`", suggest(str(value), CHOICES[key]))
    if key not in TYPES:
        hint = _HINTS_BY_KEY.get(key) or unknown_name_help(nearest(key, [*TYPES, *CHOICES], KEY_SIMILARITY))
        return KeyFault(f"it does not recognise the key `{clip(key)}`", hint)
    if key == "forced_chatgpt_workspace_id" and isinstance(value, list):  # this key takes one id or a list
        return _check_contents(key, value)
    if type(value) is not TYPES[key]:
        hint = "remove it: a Codex role has no list of tools" if key == "tools" else "correct the value"
        return KeyFault(f"`{key}` must be {_TYPE_NAMES[TYPES[key]]}", hint)
    is_blank_text = (key in REQUIRED or key.endswith("_effort")) and not str(value).strip()
    if is_blank_text or (key == "nickname_candidates" and not value):
        return KeyFault(f"`{key}` is empty", "fill it in")
    if key in _CHECKS_BY_KEY:
        return _CHECKS_BY_KEY[key](value)
    return _check_contents(key, value)


def _check_contents(key: str, value: Any) -> KeyFault | None:
    """Check a value of the right type, for a key that has no check of its own in `_CHECKS_BY_KEY`."""
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return KeyFault(f"`{key}` must be a list of text", "put each item in quotes")
    if isinstance(value, int) and value < 0 and key not in _MAY_BE_NEGATIVE:
        return KeyFault(f"`{key}` is negative", "correct the value")
    if key in _TABLES_WITHOUT_TEXT:
        entries = [entry for name, entry in value.items() if not name.startswith("default_")]
        if any(isinstance(entry, str) for entry in entries):
            return KeyFault(f"an entry of `{key}` is text", "make it a table, or `true` or `false` for a feature")
    return None


def _check_servers(servers: dict[str, Any]) -> KeyFault | None:
    for name, server in servers.items():
        label = f"the MCP server `{clip(name)}`"
        transport = next((key for key in _TRANSPORT_KEYS if isinstance(server, dict) and key in server), None)
        if transport is None:
            hint = "repeat its `command` or `url` here, even if this entry only disables the server"
            return KeyFault(f"{label} has no `command` or `url`", hint)
        other_transport = "url" if transport == "command" else "command"
        if misplaced := [key for key in _TRANSPORT_KEYS[other_transport] if key in server]:
            hint = "keep either the keys for a `command` or those for a `url`"
            return KeyFault(f"{label} has both `{transport}` and `{misplaced[0]}`", hint)
        for key, kind in _SERVER_TYPES.items():
            if key in server and type(server[key]) is not kind:
                return KeyFault(f"`{key}` of {label} must be {_TYPE_NAMES[kind]}", "correct the value")
    return None


def _check_nicknames(names: list[Any]) -> KeyFault | None:
    are_valid = all(isinstance(name, str) and re.fullmatch(r"[\w -]+", name.strip(), re.ASCII) for name in names)
    if are_valid and len({name.strip() for name in names}) == len(names):
        return None
    hint = "use only ASCII letters, digits, spaces, `-` and `_`, and list each name once"
    return KeyFault("a nickname is blank, is repeated or has an invalid character", hint)


def _check_skills(skills: dict[str, Any]) -> KeyFault | None:
    entries = skills.get("config", [])
    if isinstance(entries, list) and all(isinstance(entry, dict) and "enabled" in entry for entry in entries):
        return None
    return KeyFault("each entry of `skills.config` needs `enabled`", "add `enabled = true` or `enabled = false`")


def _check_hooks(hooks: dict[str, Any]) -> KeyFault | None:
    events = [name for name in hooks if name[:1].isupper()]  # the other keys of this table are not events
    for event in events:
        if fault := config.hook_fault(hooks[event], may_be_flat=True):
            return KeyFault(f"the hook event `{clip(event)}` {fault}", "give each hook a `type` and a `command`")
    return None


_CHECKS_BY_KEY: dict[str, Callable[[Any], KeyFault | None]] = {
    "mcp_servers": _check_servers,
    "nickname_candidates": _check_nicknames,
    "skills": _check_skills,
    "hooks": _check_hooks,
}
