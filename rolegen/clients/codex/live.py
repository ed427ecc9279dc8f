"""Drive Codex, with either of its tool sets."""

import json
import os
import re
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from rolegen.clients.base import RoleFile
from rolegen.clients.codex.settings import FILE
from rolegen.clients.driver import rewrite
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts
from rolegen.core.workspace import Workspace

# A model's name selects the tools that Codex offers. No such model is ever contacted.
TOOL_SETS = {"code-mode": "gpt-6-sol", "classic": "gpt-5.5"}
_EXEC = ("exec", "--skip-git-repo-check", "--ephemeral")
_KEPT_SETTINGS = ("agents", "features", "hooks")
_REACHING_OUT = (
    "mcp_servers",
    "model_provider",
    "model_providers",
    "notify",
    "otel",
    "apps",
    "plugins",
    "profile",
)


def _disarmed(path: str, text: str) -> str:
    document = tomlkit.parse(text)
    for key in list(document):
        is_kept = key in _KEPT_SETTINGS if path == FILE else key not in _REACHING_OUT
        if not is_kept:
            del document[key]
    return tomlkit.dumps(document)


class Codex:
    name = "codex"
    request_path = "/v1/responses"
    inside_variable = "CODEX_THREAD_ID"
    hidden = "whether you have trusted this project and its hooks; Codex skips both in silence until you do"

    def __init__(self, tool_set: str = "code-mode") -> None:
        self.model = TOOL_SETS[tool_set]

    def disarm(self, root: Path) -> None:
        for path in (path for path in Workspace(root).walk(".codex") if path.endswith(".toml")):
            rewrite(root / path, partial(_disarmed, path))

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        config = {
            "model": self.model,
            "model_provider": "scripted",
            "check_for_update_on_startup": False,
            "analytics": {"enabled": False},
            "features": {"plugins": False, "apps": False},
            "model_providers": {"scripted": {"name": "scripted", "base_url": f"{address}/v1", "wire_api": "responses"}},
            "projects": {str(root): {"trust_level": "trusted"}},
        }
        (home / ".codex").mkdir(exist_ok=True)
        (home / FILE).write_text(tomlkit.dumps(config), "utf-8")
        return {}

    def scripted_command(self, program: str) -> list[str]:
        # A scratch home has trusted nothing, and the hooks are what is being tested.
        return [
            program,
            "exec",
            "--skip-git-repo-check",
            "-s",
            "workspace-write",
            "--dangerously-bypass-hook-trust",
            "-",
        ]

    def reading_command(self, program: str, model: str | None) -> list[str]:
        return [program, *_EXEC, "-s", "read-only", *([f"--model={model}"] if model else []), "-"]

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        keys = ("developer_instructions", "model", "model_reasoning_effort")
        values = [f"{key}={tomlkit.string(role.values[key]).as_string()}" for key in keys if key in role.values]
        return [program, *_EXEC, "-s", "workspace-write", *(part for value in values for part in ("-c", value)), "-"]

    def offers(self, text: str, role: str) -> bool:
        return re.search(rf"^{re.escape(role)}: \{{$", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any]]:
        items = request["input"]
        said = [item for item in items if item.get("role") == "user" or item.get("type") == "agent_message"]
        with script.lock:
            actor = script.actor_in("\n".join(texts(said)))
            item = _item(script, actor, root, request, script.next_step(actor, request))
        response = {"id": f"resp_{os.urandom(8).hex()}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]


def _item(script: Script, actor: str | None, root: Path, request: Request, step: Step) -> dict[str, Any]:
    """A role may have a model of its own, so each request is asked which tools it offers."""
    offered = {tool.get("name") or tool.get("type") for tool in request.get("tools") or ()}
    is_code_mode = any(item.get("type") == "additional_tools" for item in request["input"])
    call: dict[str, Any] = {"call_id": f"call_{os.urandom(8).hex()}"}
    if isinstance(step, Say):
        return {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step.text}],
        }
    if isinstance(step, Write) and not is_code_mode and "apply_patch" not in offered:
        step = Shell(f"apply_patch <<'PATCH'\n{step.as_patch(root)}PATCH")
    if isinstance(step, Write):
        patch = step.as_patch(root)
        name, text = (
            ("exec", f"text(await tools.apply_patch({json.dumps(patch)}))") if is_code_mode else ("apply_patch", patch)
        )
        return {**call, "type": "custom_tool_call", "name": name, "input": text}
    if isinstance(step, Shell):
        arguments = {"cmd": step.command, "login": False}
        if is_code_mode:
            return {
                **call,
                "type": "custom_tool_call",
                "name": "exec",
                "input": f"text(await tools.exec_command({json.dumps(arguments)}))",
            }
        step = Call("exec_command", arguments)
    if isinstance(step, Spawn):
        if "tool_search" in offered and not any(item.get("type") == "tool_search_output" for item in request["input"]):
            script.then(actor, step)
            return {
                **call,
                "type": "tool_search_call",
                "execution": "client",
                "arguments": {"query": "spawn_agent wait_agent"},
            }
        script.then(actor, Call("wait_agent", {"timeout_ms": 30_000}))
        history = {"task_name": step.actor, "fork_turns": "all" if step.share_history else "none"}
        own = history if is_code_mode else {"fork_context": step.share_history}
        step = Call("spawn_agent", {"agent_type": step.role, "message": tag(step.actor), **own})
    elif step.name == "wait_agent":
        reply = "".join(texts([item for item in request["input"] if item.get("type") == "function_call_output"][-1:]))
        spawned = re.search(r'"(?:agent_id|task_name)": ?"([^"]+)"', reply)
        if spawned is None:  # the spawn was refused, so there is nobody to wait for
            return _item(script, actor, root, request, script.next_step(actor, request))
        step = Call(step.name, step.arguments if is_code_mode else {**step.arguments, "targets": [spawned[1]]})
    if step.name.endswith("_agent"):
        call["namespace"] = "collaboration" if is_code_mode else "multi_agent_v1"
    return {**call, "type": "function_call", "name": step.name, "arguments": json.dumps(step.arguments)}
