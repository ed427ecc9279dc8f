"""The keys that Codex accepts, both in a role's file and in config.toml."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from rolegen.clients import config
from rolegen.clients.table import (
    TEXT,
    Fault,
    ValueCheck,
    all_of,
    each,
    is_text_list,
    must_be,
)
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
        check_for_update_on_startup experimental_use_unified_exec_tool disable_paste_burst daybreak""",
    list: "nickname_candidates notify project_doc_fallback_filenames project_root_markers js_repl_node_module_dirs",
    dict: """mcp_servers skills features tools sandbox_workspace_write shell_environment_policy hooks agents
        permissions apps plugins memories model_providers history profiles projects analytics otel tui auto_review
        responses_api_metadata orchestrator cloud audio realtime ghost_snapshot notice feedback windows desktop
        marketplaces tool_suggest goals browser_use computer_use code_mode rollout_trace responses""",
}
TYPES = {key: kind for kind, keys in _KEYS_BY_TYPE.items() for key in keys.split()}
_TYPE_NAMES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "a table"}
# The settings under `[agents]`. Any other entry there is a role.
_AGENTS_SETTINGS: dict[str, type] = {
    **dict.fromkeys(("enabled", "interrupt_message"), bool),
    **dict.fromkeys(("max_depth", "max_threads", "max_concurrent_threads_per_session", "job_max_runtime_seconds"), int),
    **dict.fromkeys(("default_subagent_model", "default_subagent_reasoning_effort"), str),
}
_ROLE_ENTRY = {"description": str, "config_file": str, "nickname_candidates": list}
# An MCP server has either a `command` or a `url`. These are the keys that belong to each of the two.
_TRANSPORT_KEYS = {
    "command": ("command", "args", "env", "env_vars", "cwd"),
    "url": ("url", "bearer_token_env_var", "http_headers", "env_http_headers"),
}
_SERVER_TYPES = {"command": str, "url": str, "args": list, "env": dict, "enabled": bool, "enabled_tools": list}


def _of_type(kind: type, help: str = "correct the value") -> ValueCheck:
    return must_be(_TYPE_NAMES[kind], lambda value: type(value) is kind, help)


def _rejects(is_wrong: Callable[[Any], object], message: str, help: str) -> ValueCheck:
    return lambda key, value: [Fault(message.format(key=key), help)] if is_wrong(value) else ()


def _table_with(entry: str) -> ValueCheck:
    return must_be(f"a table with `{entry}`", lambda value: isinstance(value, dict) and entry in value)


def _choice(key: str, value: Any) -> Iterator[Fault]:
    is_granular_policy = key == "approval_policy" and isinstance(value, dict) and "granular" in value
    if value not in CHOICES[key] and not is_granular_policy:
        yield Fault(f"`{clip(str(value))}` is not a value of `{key}`", suggest(str(value), CHOICES[key]))


def _server_faults(servers: dict[str, Any]) -> Iterator[Fault]:
    for name, server in servers.items():
        label = f"the MCP server `{clip(name)}`"
        transport = next((key for key in _TRANSPORT_KEYS if isinstance(server, dict) and key in server), None)
        if transport is None:
            hint = "repeat its `command` or `url` here, even if this entry only disables the server"
            yield Fault(f"{label} has no `command` or `url`", hint)
            continue
        other_transport = "url" if transport == "command" else "command"
        if misplaced := [key for key in _TRANSPORT_KEYS[other_transport] if key in server]:
            hint = "keep either the keys for a `command` or those for a `url`"
            yield Fault(f"{label} has both `{transport}` and `{misplaced[0]}`", hint)
        for key, kind in _SERVER_TYPES.items():
            if key in server and type(server[key]) is not kind:
                yield Fault(f"`{key}` of {label} must be {_TYPE_NAMES[kind]}")


def _hook_faults(hooks: dict[str, Any]) -> Iterator[Fault]:
    for event in hooks:
        # The other keys of this table are not events.
        if event[:1].isupper() and (fault := config.hook_fault(hooks[event], may_be_flat=True)):
            yield Fault(f"the hook event `{clip(event)}` {fault}", "give each hook a `type` and a `command`")


def _agents_faults(_: str, agents: dict[str, Any]) -> Iterator[Fault]:
    for name, entry in agents.items():
        if name in _AGENTS_SETTINGS:
            yield from _of_type(_AGENTS_SETTINGS[name])(f"agents.{name}", entry)
        elif isinstance(entry, dict):
            for key in filter(entry.__contains__, _ROLE_ENTRY):
                yield from _of_type(_ROLE_ENTRY[key])(f"agents.{clip(name)}.{key}", entry[key])
        # A newer Codex may have more settings, so an unknown number or flag counts only if it looks like a typo.
        elif (meant := nearest(name, _AGENTS_SETTINGS, 0.85)) or isinstance(entry, str | list):
            hint = f"did you mean `{meant}`?" if meant else f"write a role as `[agents.{clip(name)}]`"
            yield Fault(f"`agents.{clip(name)}` is neither a setting nor a role's table", hint)


def _has_bad_nickname(names: list[Any]) -> bool:
    are_valid = all(isinstance(name, str) and re.fullmatch(r"[\w -]+", name.strip(), re.ASCII) for name in names)
    return not are_valid or len({name.strip() for name in names}) < len(names)


def _has_bad_skill(skills: dict[str, Any]) -> bool:
    entries = skills.get("config", [])
    return not (isinstance(entries, list) and all(isinstance(entry, dict) and "enabled" in entry for entry in entries))


_FILLED = _rejects(
    lambda value: not (value.strip() if isinstance(value, str) else value), "`{key}` is empty", "fill it in"
)
_TEXTS = must_be("a list of text", is_text_list, "put each item in quotes")
_BY_TYPE = {
    int: all_of(_of_type(int), _rejects(lambda value: value < 0, "`{key}` is negative", "correct the value")),
    list: all_of(_of_type(list), _TEXTS),
}
_WITHOUT_TEXT = _rejects(
    lambda table: any(isinstance(entry, str) for name, entry in table.items() if not name.startswith("default_")),
    "an entry of `{key}` is text",
    "make it a table, or `true` or `false` for a feature",
)
CHECKS: dict[str, ValueCheck] = {
    **{key: _BY_TYPE.get(kind) or _of_type(kind) for key, kind in TYPES.items()},
    **dict.fromkeys(CHOICES, _choice),
    **dict.fromkeys((*REQUIRED, "model_reasoning_effort", "plan_mode_reasoning_effort"), all_of(TEXT, _FILLED)),
    **each("model_context_window model_auto_compact_token_limit", _of_type(int)),
    **each(
        "apps features marketplaces model_providers permissions plugins profiles projects",
        all_of(_of_type(dict), _WITHOUT_TEXT),
    ),
    "forced_chatgpt_workspace_id": lambda key, value: (_TEXTS if isinstance(value, list) else TEXT)(key, value),
    "agents": all_of(_of_type(dict, "write `[agents]` or `[agents.NAME]`, with single brackets"), _agents_faults),
    "experimental_thread_store": _table_with("type"),
    "mcp_enterprise_managed_auth": _table_with("idp"),
    "tools": _of_type(dict, "remove it: a Codex role has no list of tools"),
    "mcp_servers": all_of(_of_type(dict), lambda key, servers: islice(_server_faults(servers), 1)),
    "hooks": all_of(_of_type(dict), lambda key, hooks: islice(_hook_faults(hooks), 1)),
    "nickname_candidates": all_of(
        _of_type(list),
        _FILLED,
        _rejects(
            _has_bad_nickname,
            "a nickname is blank, is repeated or has an invalid character",
            "use only ASCII letters, digits, spaces, `-` and `_`, and list each name once",
        ),
    ),
    "skills": all_of(
        _of_type(dict),
        _rejects(
            _has_bad_skill, "each entry of `skills.config` needs `enabled`", "add `enabled = true` or `enabled = false`"
        ),
    ),
}
