"""Run the real OpenCode, and answer its requests in the format of the chat completions API."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rolegen.clients.config import table
from rolegen.clients.driver import Command, Job, edit_file, json_objects, keep_json_keys, model_option
from rolegen.clients.opencode import settings
from rolegen.clients.records import Checkouts, Conversation, Records, main_thread
from rolegen.clients.script import (
    CHAT_PATH,
    Call,
    Request,
    Say,
    Script,
    Shell,
    Spawn,
    Step,
    Write,
    chat_has_tool,
    chat_response,
    tag,
)
from rolegen.guard.dialects.base import files_in_patch

# The user's own entries can come after `*` and override it, so the tools that matter are also denied by name.
_READER_PERMISSIONS = dict.fromkeys(("*", "bash", "edit", "task", "webfetch", "external_directory"), "deny")
_READER_PERMISSIONS |= dict.fromkeys(("read", "grep", "glob"), "allow")


class OpenCode:
    name = "opencode"
    request_path = CHAT_PATH
    inside_variable = "OPENCODE"
    hidden = "your own settings, which can deny a role; also, the scripted model replaces each role's `model`"

    def __init__(self, model: str = "scripted") -> None:
        """The name `model` decides which editing tool the client offers. Requests go only to the scripted model."""
        self.model = model

    def remove_external_settings(self, root: Path) -> None:
        for path in settings.FILES:
            keep_json_keys(root / path, "agent", "permission", "tools", "instructions", has_comments=True)
            edit_file(root / path, _without_remote_instructions)
        # Remove `model: PROVIDER/MODEL`, so that each role uses the scripted model.
        for file in root.glob(".opencode/agent*/**/*.md"):
            edit_file(file, lambda text: re.sub(r"^model:.*/.*\n", "", text, count=1, flags=re.MULTILINE))

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        options = {"baseURL": f"{address}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {self.model: {}}}
        config = {"model": f"scripted/{self.model}", "provider": {"scripted": provider}}
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "npm_config_offline": "true",
        }

    def command(self, job: Job) -> Command:
        options = ["run", "--title=rolegen"]
        if job.kind == "scripted":
            return Command(options)
        variables = {"OPENCODE_DB": ":memory:"}  # Runs that start together would compete for the user's database.
        if login := job.login_files(*settings.FILES):
            variables["OPENCODE_CONFIG"] = str(login[0])
        if job.kind == "read":
            variables["OPENCODE_DISABLE_PROJECT_CONFIG"] = "1"
            variables["OPENCODE_PERMISSION"] = json.dumps(_READER_PERMISSIONS)
        elif job.kind == "route":
            variables["OPENCODE_PERMISSION"] = json.dumps({"bash": "deny", "webfetch": "deny"})
        servers = table(next(json_objects(job.query(Command(["debug", "config", "--pure"], variables))), {}), "mcp")
        config = next(json_objects(os.environ.get("OPENCODE_CONFIG_CONTENT", "")), {})
        config["mcp"] = {name: {"enabled": False} for name in servers}
        variables["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
        if job.role:  # A role cannot be started directly, so the main agent is given the role's prompt.
            options += [*model_option(job.role.values.get("model")), f"Your role:\n\n{job.role.prompt.text}"]
        # With `--pure`, OpenCode loads no plugin, and so not the guard.
        return Command([*options, "--format=json" if job.kind == "route" else "--pure"], variables)

    def called_roles(self, root: Path, events: list[dict[str, Any]]) -> list[str] | None:
        # OpenCode prints a call only when the role has finished.
        calls = [table(event, "part") for event in events if table(event, "part").get("tool") == "task"]
        return [str(table(table(call, "state"), "input").get("subagent_type")) for call in calls] if events else None

    def offers(self, text: str, role: str) -> bool:
        # Matches a line that starts with `- NAME: `.
        return re.search(rf"^- {re.escape(role)}: ", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any] | str]:
        return chat_response(script, request, lambda step: _translate(root, request, step))


def _without_remote_instructions(text: str) -> str:
    data = json.loads(text)
    return json.dumps({**data, "instructions": [each for each in data.get("instructions", ()) if "://" not in each]})


def _translate(root: Path, request: Request, step: Step) -> Say | Call:
    """Return the step as a reply, or as a call of one of OpenCode's tools."""
    match step:
        case Write() if chat_has_tool(request, "apply_patch"):
            return Call("apply_patch", {"patchText": step.as_patch(root)})
        case Write(path, text):
            return Call("write", {"filePath": str(root / path), "content": text})
        case Shell(command):
            return Call("bash", {"command": command, "description": "Run it"})
        case Spawn(role, actor):
            return Call("task", {"subagent_type": role, "description": "Check", "prompt": tag(actor)})
        case _:
            return step


# Read OpenCode's conversation records.
#
# They are in one SQLite database, which has a row in `session` for each agent and a row in `part` for each tool call.

_SESSIONS = "SELECT id, parent_id, directory, agent, time_updated FROM session"
# Selects the path or the patch of each edit that one session completed.
_EDITS = """
    SELECT json_extract(data, '$.state.input.filePath'), json_extract(data, '$.state.input.patchText') FROM part
    WHERE session_id = ? AND json_valid(data) AND json_extract(data, '$.state.status') = 'completed'
    AND json_extract(data, '$.tool') IN ('write', 'edit', 'multiedit', 'patch', 'apply_patch')
"""


def read_records(home: Path, checkouts: Checkouts) -> Records:
    """Return the project's conversations. `home` is unused, because the database is in the user's data folder."""
    data_home = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    records = Records(Path(data_home, "opencode").absolute())
    file = records.folder / "opencode.db"
    try:
        if file.is_file():
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
                records.conversations += _read_conversations(database, checkouts)
    except (sqlite3.Error, TypeError, ValueError, OverflowError):
        records.unreadable_files += 1
    return records


def _read_conversations(database: sqlite3.Connection, checkouts: Checkouts) -> list[Conversation]:
    sessions = [
        (session_id, parent_id, folder, agent, updated_ms)
        for session_id, parent_id, folder, agent, updated_ms in database.execute(_SESSIONS)
        if checkouts.contains(folder)
    ]
    parents = {session_id: parent_id or "" for session_id, parent_id, *_ in sessions}
    conversations: dict[str, Conversation] = {}
    for session_id, parent_id, folder, agent, updated_ms in sessions:
        conversation = conversations.setdefault(main_thread(parents, session_id), Conversation())
        conversation.time = max(conversation.time, datetime.fromtimestamp(updated_ms / 1000, UTC))
        if parent_id:
            conversation.calls[str(agent)] += 1
        if not conversation.edited:
            paths = _edited_paths(database, session_id)
            conversation.edited = any(checkouts.is_work_file(os.path.join(folder, path)) for path in paths)
    return list(conversations.values())


def _edited_paths(database: sqlite3.Connection, session_id: str) -> Iterator[str]:
    """Yield the paths that a session edited. They are absolute, or relative to the session's folder."""
    for file_path, patch in database.execute(_EDITS, (session_id,)):
        paths = files_in_patch(patch) if patch else (file_path,)
        yield from (path for path in paths if path)
