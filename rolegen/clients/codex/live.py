"""Run the real Codex, and answer its requests in the format of the Responses API.

Codex has two tool sets. In the classic one the model calls each tool directly. In code mode it edits files and runs
commands by sending JavaScript to the tool `exec`.
"""

import json
import os
import re
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from rolegen.clients.base import RoleFile
from rolegen.clients.codex.settings import FILE, HOOKS_FILE
from rolegen.clients.config import parse_toml, table
from rolegen.clients.driver import Command, edit_file, json_lines, model_option
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace

# A model name that makes Codex offer each tool set. Requests still go only to the scripted model.
_MODELS_BY_TOOL_SET = {"code-mode": "gpt-6-sol", "classic": "gpt-5.5"}
_EXEC = ("exec", "--skip-git-repo-check", "--ephemeral")
# The only keys that are kept in the scratch copy's config.toml.
_KEPT_SETTINGS = ("agents", "features", "hooks")
# The keys that are removed from its other TOML files, because they can start a program or connect to a server.
_EXTERNAL_KEYS = (
    "mcp_servers",
    "model_provider",
    "model_providers",
    "notify",
    "otel",
    "apps",
    "plugins",
    "profile",
)
_RECORD_SCRIPT = """\
import json, sys
with open(__file__ + ".jsonl", "a") as record:
    record.write(json.dumps(json.load(sys.stdin.buffer)) + "\\n")
"""
# What a reader does not get: the web, subagents, apps, plugins, and AGENTS.md as instructions.
_READER_SETTINGS = (
    'web_search="disabled"',
    "agents.enabled=false",
    "features.apps=false",
    "features.plugins=false",
    "project_doc_max_bytes=0",
)


def _without_own_mcp_servers() -> list[str]:
    """Return the settings that disable each MCP server in the user's own settings."""
    home = Workspace(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex"))
    source = home.try_read("config.toml")
    names = table(parse_toml(source), "mcp_servers") if source else {}
    return [f"mcp_servers.{name}.enabled=false" for name in names]


def _without_external_keys(path: str, text: str) -> str:
    """Return the text of a TOML file without the keys that could connect to anything outside the scratch copy."""
    document = tomlkit.parse(text)
    for key in list(document):
        is_kept = key in _KEPT_SETTINGS if path == FILE else key not in _EXTERNAL_KEYS
        if not is_kept:
            del document[key]
    return tomlkit.dumps(document)


class Codex:
    """The `Driver` and `Reviewer` for Codex."""

    name = "codex"
    request_path = "/v1/responses"
    inside_variable = "CODEX_THREAD_ID"
    hidden = "whether you have trusted this project and its hooks; Codex silently skips both until you do"

    def __init__(self, tool_set: str = "code-mode") -> None:
        self.model = _MODELS_BY_TOOL_SET[tool_set]

    def remove_external_settings(self, root: Path) -> None:
        for path in Workspace(root).walk(".codex"):
            if path.endswith(".toml"):
                edit_file(root / path, partial(_without_external_keys, path))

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
        # No hook is trusted in a scratch home folder, but the hooks must run, because they are being tested.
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
        return [program, *_EXEC, "-s", "read-only", *model_option(model), "-"]

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        overrides = []
        for key in ("developer_instructions", "model", "model_reasoning_effort"):
            if key in role.values:
                overrides += ["-c", f"{key}={tomlkit.string(role.values[key]).as_string()}"]
        return [program, *_EXEC, "-s", "workspace-write", *overrides, "-"]

    def reader_command(self, program: str, root: Path, model: str | None) -> Command:
        # The copy is not trusted, so its own settings and hooks are not loaded.
        settings = [*_READER_SETTINGS, *_without_own_mcp_servers()]
        options = [part for setting in settings for part in ("-c", setting)]
        return Command([program, *_EXEC, "-s", "read-only", *options, *model_option(model), "-"])

    def main_command(self, program: str, root: Path) -> Command:
        # Codex's output does not name the role that it starts, so a hook records that.
        self.remove_external_settings(root)
        script = root.parent / "record.py"
        script.write_text(_RECORD_SCRIPT, "utf-8")
        entry = {"hooks": [{"type": "command", "command": shlex.join([sys.executable, str(script)])}]}

        def add_entries(text: str) -> str:
            data = json.loads(text)
            for event in ("SessionStart", "SubagentStart"):
                data.setdefault("hooks", {}).setdefault(event, []).append(entry)
            return json.dumps(data)

        if not (root / HOOKS_FILE).exists():
            (root / HOOKS_FILE).parent.mkdir(exist_ok=True)
            (root / HOOKS_FILE).write_text("{}")
        edit_file(root / HOOKS_FILE, add_entries)
        trust = f'projects={{{tomlkit.string(str(root)).as_string()}={{trust_level="trusted"}}}}'
        options = [part for setting in (trust, *_without_own_mcp_servers()) for part in ("-c", setting)]
        return Command([program, *_EXEC, "-s", "workspace-write", "--dangerously-bypass-hook-trust", *options, "-"])

    def called_roles(self, root: Path, output: str) -> list[str] | None:
        events = json_lines(text_of(Workspace(root.parent).try_bytes("record.py.jsonl") or b""))
        starts = [event for event in events if event.get("hook_event_name") == "SubagentStart"]
        return [str(event.get("agent_type", "default")) for event in starts] if events else None

    def offers(self, text: str, role: str) -> bool:
        # Matches the line `NAME: {`.
        return re.search(rf"^{re.escape(role)}: \{{$", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any]]:
        items = request["input"]
        tasks = [item for item in items if item.get("role") == "user" or item.get("type") == "agent_message"]
        with script.lock:
            actor = script.find_actor("\n".join(texts(tasks)))
            item = _output_item(script, actor, root, request, script.next_step(actor, request))
        response = {"id": f"resp_{os.urandom(8).hex()}"}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        ]


def _output_item(script: Script, actor: str | None, root: Path, request: Request, step: Step) -> dict[str, Any]:
    """Return the step as an output item: a message, or a call of one of Codex's tools.

    The tool set is detected from each request, because a role with its own model may not have its caller's tool set.
    """
    if isinstance(step, Say):
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.text}]}
    offered = {tool.get("name") or tool.get("type") for tool in request.get("tools") or ()}
    is_code_mode = bool(_input_items(request, "additional_tools"))
    if isinstance(step, Write):
        patch = step.as_patch(root)
        if is_code_mode:
            return _code_mode_call("apply_patch", patch)
        if "apply_patch" in offered:
            return _tool_call("custom_tool_call", name="apply_patch", input=patch)
        step = Shell(f"apply_patch <<'PATCH'\n{patch}PATCH")
    if isinstance(step, Shell):
        arguments = {"cmd": step.command, "login": False}
        if is_code_mode:
            return _code_mode_call("exec_command", arguments)
        step = Call("exec_command", arguments)
    if isinstance(step, Spawn):
        if "tool_search" in offered and not _input_items(request, "tool_search_output"):
            # The model must search for the spawn tool before it can call it.
            script.insert_next(actor, step)
            return _tool_call("tool_search_call", execution="client", arguments={"query": "spawn_agent wait_agent"})
        script.insert_next(actor, Call("wait_agent", {"timeout_ms": 30_000}))
        step = _spawn_call(step, is_code_mode)
    elif step.name == "wait_agent":
        agent = _spawned_agent(request)
        if agent is None:  # the spawn was refused, so there is no agent to wait for
            return _output_item(script, actor, root, request, script.next_step(actor, request))
        if not is_code_mode:
            step = Call(step.name, {**step.arguments, "targets": [agent]})
    call = _tool_call("function_call", name=step.name, arguments=json.dumps(step.arguments))
    if step.name.endswith("_agent"):
        call["namespace"] = "collaboration" if is_code_mode else "multi_agent_v1"
    return call


def _input_items(request: Request, item_type: str) -> list[dict[str, Any]]:
    return [item for item in request["input"] if item.get("type") == item_type]


def _tool_call(item_type: str, **members: Any) -> dict[str, Any]:
    """Return an output item with a new call id."""
    return {"call_id": f"call_{os.urandom(8).hex()}", "type": item_type, **members}


def _code_mode_call(tool: str, argument: Any) -> dict[str, Any]:
    """Return an output item that calls a tool from JavaScript."""
    return _tool_call("custom_tool_call", name="exec", input=f"text(await tools.{tool}({json.dumps(argument)}))")


def _spawn_call(step: Spawn, is_code_mode: bool) -> Call:
    arguments: dict[str, Any] = {"agent_type": step.role, "message": tag(step.actor)}
    if is_code_mode:
        arguments["task_name"] = step.actor
        arguments["fork_turns"] = "all" if step.share_history else "none"
    else:
        arguments["fork_context"] = step.share_history
    return Call("spawn_agent", arguments)


def _spawned_agent(request: Request) -> str | None:
    """Return the agent's id or name from the latest tool result, such as `{"agent_id": "a1"}`, if it has one."""
    latest_result = "".join(texts(_input_items(request, "function_call_output")[-1:]))
    found = re.search(r'"(?:agent_id|task_name)": ?"([^"]+)"', latest_result)
    return found[1] if found else None
