"""The keys of a Codex role. One that Codex does not know, or a bad value, costs the whole role."""

from typing import Any

from rolegen.clients.base import KEY_LIKENESS, unknown_name_help
from rolegen.core.findings import clip, nearest, suggest

REQUIRED = ("name", "description", "developer_instructions")
_CHOICES = {
    "sandbox_mode": ("read-only", "workspace-write", "danger-full-access"),
    "approval_policy": ("untrusted", "on-failure", "on-request", "never"),
    "web_search": ("disabled", "cached", "indexed", "live"),
    "model_verbosity": ("low", "medium", "high"),
    "model_reasoning_summary": ("auto", "concise", "detailed", "none"),
}
# A role file takes the keys of config.toml too.
_BY_TYPE: dict[type, str] = {
    str: """name description developer_instructions model model_provider model_reasoning_effort
        model_instructions_file model_catalog_json instructions compact_prompt service_tier review_model profile
        default_permissions personality approvals_reviewer plan_mode_reasoning_effort oss_provider file_opener""",
    int: """model_context_window model_auto_compact_token_limit tool_output_token_limit project_doc_max_bytes
        background_terminal_max_timeout""",
    bool: """allow_login_shell include_apps_instructions include_permissions_instructions
        include_environment_context hide_agent_reasoning show_raw_agent_reasoning""",
    list: "nickname_candidates notify project_doc_fallback_filenames project_root_markers",
    dict: """mcp_servers skills features tools sandbox_workspace_write shell_environment_policy hooks agents
        permissions apps plugins memories model_providers history profiles projects analytics otel tui""",
}
TYPES = {key: kind for kind, keys in _BY_TYPE.items() for key in keys.split()}
_TYPE_NAMES = {str: "text", int: "a number", bool: "true or false", list: "a list", dict: "a table"}
_FOREIGN = {
    "readonly": 'say `sandbox_mode = "read-only"`',
    "prompt": "rename it to `developer_instructions`",
    "system_prompt": "rename it to `developer_instructions`",
}


def fault(key: str, value: Any, known: frozenset[str]) -> tuple[str, str] | None:
    """Why Codex would refuse this key, and the way out."""
    if key in known:
        return None
    if key in _CHOICES:
        if value in _CHOICES[key] or (key == "approval_policy" and isinstance(value, dict)):
            return None
        return f"`{clip(str(value))}` is not a value of `{key}`", suggest(str(value), _CHOICES[key])
    if key not in TYPES:
        close = nearest(key, [*TYPES, *_CHOICES], KEY_LIKENESS)
        hint = unknown_name_help(close)
        return f"it does not know the key `{clip(key)}`", _FOREIGN.get(key, hint)
    if type(value) is not TYPES[key]:
        hint = "remove it: a Codex role has no list of tools" if key == "tools" else "correct the value"
        return f"`{key}` must be {_TYPE_NAMES[TYPES[key]]}", hint
    if (key in REQUIRED and not str(value).strip()) or (key == "nickname_candidates" and not value):
        return f"`{key}` is empty", "fill it in"
    return None
