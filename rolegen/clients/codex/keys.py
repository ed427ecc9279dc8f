"""The keys of a Codex role. One that Codex does not know, or a bad value, costs the whole role."""

import re
from collections.abc import Callable
from typing import Any

from rolegen.clients import config
from rolegen.clients.base import KEY_LIKENESS, unknown_name_help
from rolegen.core.findings import clip, nearest, suggest

REQUIRED = ("name", "description", "developer_instructions")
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
# A role file takes the keys of config.toml too.
_BY_TYPE: dict[type, str] = {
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
TYPES = {key: kind for kind, keys in _BY_TYPE.items() for key in keys.split()}
_TYPE_NAMES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "a table"}
_MAY_BE_NEGATIVE = ("model_context_window", "model_auto_compact_token_limit")
_WITHOUT_TEXT = (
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
_TRANSPORTS = {
    "command": ("command", "args", "env", "env_vars", "cwd"),
    "url": ("url", "bearer_token_env_var", "http_headers", "env_http_headers"),
}
_SERVER_TYPES = {"command": str, "url": str, "args": list, "env": dict, "enabled": bool, "enabled_tools": list}
_FOREIGN = {
    "readonly": 'say `sandbox_mode = "read-only"`',
    "prompt": "rename it to `developer_instructions`",
    "system_prompt": "rename it to `developer_instructions`",
}


def fault(key: str, value: Any, known: frozenset[str]) -> tuple[str, str] | None:
    """Why Codex would refuse this key, and the way out."""
    if key in known:
        return None
    if key in CHOICES:
        if value in CHOICES[key] or (key == "approval_policy" and isinstance(value, dict) and "granular" in value):
            return None
        return f"`{clip(str(value))}` is not a value of `{key}`", suggest(str(value), CHOICES[key])
    if key not in TYPES:
        close = nearest(key, [*TYPES, *CHOICES], KEY_LIKENESS)
        hint = unknown_name_help(close)
        return f"it does not know the key `{clip(key)}`", _FOREIGN.get(key, hint)
    if key == "forced_chatgpt_workspace_id" and isinstance(value, list):
        return _items_fault(key, value)
    if type(value) is not TYPES[key]:
        hint = "remove it: a Codex role has no list of tools" if key == "tools" else "correct the value"
        return f"`{key}` must be {_TYPE_NAMES[TYPES[key]]}", hint
    if ((key in REQUIRED or key.endswith("_effort")) and not str(value).strip()) or (
        key == "nickname_candidates" and not value
    ):
        return f"`{key}` is empty", "fill it in"
    return _INNER[key](value) if key in _INNER else _items_fault(key, value)


def _items_fault(key: str, value: Any) -> tuple[str, str] | None:
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return f"`{key}` must be a list of text", "put each item in quotes"
    if isinstance(value, int) and value < 0 and key not in _MAY_BE_NEGATIVE:
        return f"`{key}` is negative", "correct the value"
    if key in _WITHOUT_TEXT and any(
        isinstance(item, str) for name, item in value.items() if not name.startswith("default_")
    ):
        return f"an entry of `{key}` is text", "make it a table, or `true` or `false` for a feature"
    return None


def _server_fault(servers: dict[str, Any]) -> tuple[str, str] | None:
    for name, server in servers.items():
        what = f"the MCP server `{clip(name)}`"
        transport = next((key for key in _TRANSPORTS if isinstance(server, dict) and key in server), None)
        if transport is None:
            return f"{what} has no `command` or `url`", "repeat its transport here, even to switch it off"
        other = next(keys for key, keys in _TRANSPORTS.items() if key != transport)
        if mixed := [key for key in other if key in server]:
            return f"{what} has both `{transport}` and `{mixed[0]}`", "keep the keys of one transport"
        for key, kind in _SERVER_TYPES.items():
            if key in server and type(server[key]) is not kind:
                return f"`{key}` of {what} must be {_TYPE_NAMES[kind]}", "correct the value"
    return None


def _nickname_fault(names: list[Any]) -> tuple[str, str] | None:
    is_plain = all(isinstance(name, str) and re.fullmatch(r"[\w -]+", name.strip(), re.ASCII) for name in names)
    if is_plain and len({name.strip() for name in names}) == len(names):
        return None
    return (
        "a nickname is blank, repeated or not plain",
        "use ASCII letters, digits, spaces, `-` and `_`, each name once",
    )


def _skills_fault(skills: dict[str, Any]) -> tuple[str, str] | None:
    entries = skills.get("config", [])
    if isinstance(entries, list) and all(isinstance(entry, dict) and "enabled" in entry for entry in entries):
        return None
    return "each entry of `skills.config` needs `enabled`", "add `enabled = true` or `enabled = false`"


def _hooks_fault(hooks: dict[str, Any]) -> tuple[str, str] | None:
    for event in filter(lambda name: name[:1].isupper(), hooks):
        if fault := config.hook_fault(hooks[event], may_be_flat=True):
            return f"the hook event `{clip(event)}` {fault}", "give each hook a `type` and a `command`"
    return None


_INNER: dict[str, Callable[[Any], tuple[str, str] | None]] = {
    "mcp_servers": _server_fault,
    "nickname_candidates": _nickname_fault,
    "skills": _skills_fault,
    "hooks": _hooks_fault,
}
