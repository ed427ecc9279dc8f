"""Run the real Codex, and answer its requests in the format of the Responses API.

Codex has two tool sets. In the classic one the model calls each tool directly. In code mode it edits files and runs
commands by sending JavaScript to the tool `exec`.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from rolegen.clients.codex.settings import FILE, HOOKS_FILE
from rolegen.clients.config import array, parse_toml, table
from rolegen.clients.driver import Command, Job, edit_file, json_objects
from rolegen.clients.records import Checkouts, Conversation, Records, get_nested, main_thread, parse_time
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts
from rolegen.core.source import text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.files import load_json, save_json

# A model name that makes Codex offer each tool set. Requests still go only to the scripted model.
_MODELS_BY_TOOL_SET = {"code-mode": "gpt-6-sol", "classic": "gpt-5.5"}
# The only keys that are kept in the scratch copy's config.toml.
_KEPT_SETTINGS = (
    "agents",
    "features",
    "hooks",
    "developer_instructions",
    "project_doc_max_bytes",
    "project_doc_fallback_filenames",
)
# The keys that are removed from its other TOML files, because they can start a program or connect to a server.
_EXTERNAL_KEYS = ("mcp_servers", "model_provider", "model_providers", "notify", "otel", "apps", "plugins", "profile")
_RECORD_SCRIPT = """\
import json, sys
with open(__file__ + ".jsonl", "a") as record:
    record.write(json.dumps(json.load(sys.stdin.buffer)) + "\\n")
"""
_READER_SETTINGS = {
    "web_search": "disabled",
    "agents.enabled": False,
    "features.hooks": False,
    "project_doc_max_bytes": 0,
    "shell_environment_policy.inherit": "core",
    "sandbox_mode": "read-only",  # for a Codex that has no permission profiles
    "default_permissions": "rolegen",
}


def _options(settings: Mapping[str, Any]) -> list[str]:
    """Return settings as `-c` options. Codex cuts their keys at each dot, so a user's name must be inside a value."""

    def as_toml(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ",".join(f"{as_toml(key)}={as_toml(child)}" for key, child in value.items()) + "}"
        return str(tomlkit.item(value).as_string())

    return [part for key, value in settings.items() for part in ("-c", f"{key}={as_toml(value)}")]


def _without_mcp_servers() -> list[str]:
    """Return the options that turn off the user's MCP servers, and the apps and plugins that bring more."""
    source = Workspace(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")).try_read("config.toml")
    servers = {name: {"enabled": False} for name in (table(parse_toml(source), "mcp_servers") if source else ())}
    return _options({"mcp_servers": servers, "features.apps": False, "features.plugins": False})


def _reader_options(job: Job) -> list[str]:
    """Return the options for a sandbox that has only the copy and the system's programs."""
    readable = dict.fromkeys((":minimal", str(job.root)), "read")
    settings = {**_READER_SETTINGS, "permissions.rolegen.filesystem": readable}
    # On Linux, Codex starts itself again inside the sandbox. Its program may be behind a launcher, so a trial finds it.
    trial = job.query(Command(["sandbox", *_without_mcp_servers(), *_options(settings), "--", "true"]))
    if missing := re.search(r"execvp (.+): No such file", trial):
        readable |= dict.fromkeys((missing[1], str(Path(missing[1]).parent.with_name("codex-path"))), "read")
    return _options(settings)


def _record_calls(root: Path) -> None:
    """Add a hook that records each role that starts, because Codex's output does not name it."""
    script = root.parent / "record.py"
    script.write_text(_RECORD_SCRIPT, "utf-8")
    entry = {"hooks": [{"type": "command", "command": shlex.join([sys.executable, str(script)])}]}
    hooks = table(load_json(str(root / HOOKS_FILE)), "hooks")
    hooks |= {event: [*array(hooks, event), entry] for event in ("SessionStart", "SubagentStart")}
    save_json(str(root / HOOKS_FILE), {"hooks": hooks})


def _without_external_keys(path: str, text: str) -> str:
    """Return the text of a TOML file without the keys that could connect to anything outside the scratch copy."""
    document = tomlkit.parse(text)
    for key in list(document):
        is_kept = key in _KEPT_SETTINGS if path == FILE else key not in _EXTERNAL_KEYS
        if not is_kept:
            del document[key]
    return tomlkit.dumps(document)


class Codex:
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

    def command(self, job: Job) -> Command:
        options = ["exec", "--skip-git-repo-check"]
        if job.kind != "scripted":
            options += ["--ephemeral", *_without_mcp_servers()]
        if job.kind == "read":  # The copy is not trusted, so its own settings and hooks are not loaded.
            return Command([*options, *_reader_options(job)])
        options.append("--sandbox=workspace-write")
        if job.role:
            keys = ("developer_instructions", "model", "model_reasoning_effort")
            return Command([*options, *_options({key: job.role.values[key] for key in keys if key in job.role.values})])
        if job.kind == "route":
            self.remove_external_settings(job.root)
            _record_calls(job.root)
            options += _options({"projects": {str(job.root): {"trust_level": "trusted"}}})
        return Command([*options, "--dangerously-bypass-hook-trust"])  # No hook of a new copy is trusted.

    def called_roles(self, root: Path, events: list[dict[str, Any]]) -> list[str] | None:
        events = list(json_objects(text_of(Workspace(root.parent).try_bytes("record.py.jsonl") or b"")))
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


# Read Codex's conversation records. Each agent has its own file, `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`.


class _Thread(NamedTuple):
    """One agent's record."""

    file: Path
    start_time: datetime
    role: str
    parent_id: str
    """The id of the thread that started this one, or "" for a main agent."""


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "sessions")
    threads = _find_threads(records, checkouts, home)
    parents = {thread_id: thread.parent_id for thread_id, thread in threads.items()}
    conversations: dict[str, Conversation] = {}
    for thread_id, thread in threads.items():
        conversation = conversations.setdefault(main_thread(parents, thread_id), Conversation())
        conversation.time = max(conversation.time, thread.start_time)
        if thread.parent_id:
            conversation.calls[thread.role] += 1
        _read_edits(records, checkouts, thread.file, conversation)
    records.conversations += conversations.values()
    return records


def _find_threads(records: Records, checkouts: Checkouts, home: Path) -> dict[str, _Thread]:
    """Return the project's threads by id. All projects share the folder, so only the first row of each file is read."""
    threads = {}
    for file in (*records.folder.rglob("rollout-*.jsonl"), *home.glob("archived_sessions/rollout-*.jsonl")):
        first = records.first_row(file)
        metadata = get_nested(first, "payload")
        if get_nested(first, "type") != "session_meta" or not get_nested(metadata, "cwd"):
            records.unreadable_files += 1
        elif checkouts.contains(metadata["cwd"]):
            threads[str(metadata.get("id") or file)] = _Thread(
                file=file,
                start_time=parse_time(metadata.get("timestamp")),
                role=str(metadata.get("agent_role") or "default"),
                parent_id=str(metadata.get("parent_thread_id") or ""),
            )
    return threads


def _read_edits(records: Records, checkouts: Checkouts, file: Path, conversation: Conversation) -> None:
    """Update the conversation's `time` and `edited` from the file changes in one agent's record."""
    for row in records.rows(file, lambda line: b'"FileChange"' in line):
        item = get_nested(row, "payload", "item")
        if get_nested(row, "payload", "type") != "item_completed" or get_nested(item, "type") != "FileChange":
            continue
        conversation.update_time(row)
        if not conversation.edited and item.get("status", "completed") == "completed":
            changes = item.get("changes")  # its keys are the paths
            conversation.edited = isinstance(changes, dict) and any(map(checkouts.is_work_file, changes))
