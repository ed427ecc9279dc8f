"""Run the real Claude Code, and answer its requests in the format of the Messages API."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from rolegen.clients.claude import format, settings
from rolegen.clients.claude.tools import EDITING_TOOLS
from rolegen.clients.config import array, table
from rolegen.clients.driver import Command, Job, keep_json_keys, remove_header_key
from rolegen.clients.records import Checkouts, Conversation, Records, get_nested
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts
from rolegen.guard.kernel.files import load_json, save_json

_AGENT_TOOLS = ("Agent", "Task")
_LOGIN_KEY = re.compile(rb'"(?:ANTHROPIC_|CLAUDE_CODE_(?:USE|OAUTH)_|AWS_|apiKeyHelper|aws[A-Z])')
_READER_SETTINGS = {"disableAllHooks": True, "permissions": {"blockReadsOutsideWorkingDirectories": True}}


class Claude:
    name = "claude"
    request_path = "/v1/messages"
    inside_variable = "CLAUDECODE"
    hidden = "your own and your organisation's settings, which can deny a role or turn hooks off"

    def remove_external_settings(self, root: Path) -> None:
        (root / ".mcp.json").unlink(missing_ok=True)
        for path in (settings.FILE, settings.LOCAL_FILE):
            keep_json_keys(root / path, "permissions", "hooks", "disableAllHooks", "agent", "claudeMdExcludes")
        remove_header_key(root, format.FOLDER, "mcpServers")

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        (home / ".claude.json").write_text(json.dumps({"projects": {str(root): {"hasTrustDialogAccepted": True}}}))
        return {
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def command(self, job: Job) -> Command:
        # A project's settings can name a command or a server for the login, so a reader needs the user's trust in them.
        is_trusted = job.kind != "read" or _is_trusted(job.project.root)
        files = job.login_files(settings.LOCAL_FILE, settings.FILE, even_tracked=is_trusted)
        login = [f"--settings={file}" for file in files if _LOGIN_KEY.search(file.read_bytes())][:1]
        options = ["-p", "--strict-mcp-config", "--no-session-persistence", *login]
        if job.kind == "read":
            save_json(str(job.root / settings.LOCAL_FILE), _READER_SETTINGS)
            sources = "user,project,local" if is_trusted or login else "user,local"
            options += [f"--setting-sources={sources}", "--tools=Read,Grep,Glob"]
            return Command(options, {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"})
        options += ["--output-format=stream-json", "--verbose"] if job.kind == "route" else ["--allowedTools=Bash"]
        return Command([*options, "--permission-mode=acceptEdits", *([f"--agent={job.role.name}"] if job.role else [])])

    def called_roles(self, root: Path, events: list[dict[str, Any]]) -> list[str] | None:
        blocks = [block for event in events for block in array(table(event, "message"), "content")]
        calls = [
            table(block, "input") for block in blocks if isinstance(block, dict) and block.get("name") in _AGENT_TOOLS
        ]
        return [str(call.get("subagent_type", "general-purpose")) for call in calls] if events else None

    def offers(self, text: str, role: str) -> bool:
        # Matches `- NAME: DESCRIPTION (Tools: `, where the description may have several lines.
        return re.search(rf"^- {re.escape(role)}: (?:.*\n){{0,200}}?.*\(Tools: ", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any]]:
        task = _user_text(request)
        with script.lock:
            # A request that offers no tools does not come from an agent, and must not use up a step.
            actor = script.find_actor(task) if request.get("tools") else None
            step = _translate(script, actor, root, script.next_step(actor, request))
        block: dict[str, Any]
        if isinstance(step, Say):
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": step.text}
            stop_reason = "end_turn"
        else:
            block = {"type": "tool_use", "id": f"toolu_{os.urandom(8).hex()}", "name": step.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
            stop_reason = "tool_use"
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{os.urandom(8).hex()}", "type": "message", "role": "assistant", "content": []}
        return [
            {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]


def _is_trusted(root: Path) -> bool:
    state = load_json(str(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")))
    folders = (table(table(state, "projects"), folder.as_posix()) for folder in (root, *root.parents))
    return any(folder.get("hasTrustDialogAccepted") for folder in folders)


def _user_text(request: Request) -> str:
    """Return the text of the request's user messages, without the results of tools."""
    contents = [message["content"] for message in request["messages"] if message["role"] == "user"]
    plain_messages = [content for content in contents if isinstance(content, str)]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    text_blocks = [block for block in blocks if isinstance(block, str) or block["type"] == "text"]
    return "\n".join(texts(plain_messages + text_blocks))


def _translate(script: Script, actor: str | None, root: Path, step: Step) -> Say | Call:
    """Return the step as a reply, or as a call of one of Claude Code's tools."""
    match step:
        case Write(path, text):
            write = Call("Write", {"file_path": str(root / path), "content": text})
            if not (root / path).exists():
                return write
            script.insert_next(actor, write)  # a file must be read before it is overwritten
            return Call("Read", {"file_path": str(root / path)})
        case Shell(command):
            return Call("Bash", {"command": command})
        case Spawn(role, role_actor):
            task = {
                "subagent_type": role,
                "description": "Check",
                "prompt": tag(role_actor),
                "run_in_background": False,
            }
            return Call("Agent", task)
        case _:
            return step


# Read Claude Code's conversation records.
#
# A conversation is `projects/FOLDER/ID.jsonl`, and the runs of the roles that it called are under `ID/subagents/`.
# FOLDER is the path in which the conversation started, with `-` for each character that is not a letter or a digit.

# Claude Code shortens a longer FOLDER, so only this many characters are compared.
_MAX_FOLDER_NAME = 200
# One successful edit is enough, so a transcript's later edits are not parsed once this many have been collected.
_ENOUGH_EDITS = 50


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "projects")
    for file in _candidate_files(records.folder, checkouts):
        # `app/web` and `app-web` have the same FOLDER, so the working folder in the file decides.
        start = records.first_row(file, with_key="cwd")
        if start is None:
            records.unreadable_files += 1
        elif checkouts.contains(start["cwd"]):
            records.conversations.append(_read_conversation(records, checkouts, file, start))
    return records


def _candidate_files(projects: Path, checkouts: Checkouts) -> list[Path]:
    """Return the conversations whose FOLDER suggests that they started in the project or in a subfolder of it."""
    files: set[Path] = set()
    for root in checkouts.roots:
        folder = re.sub(r"[^a-zA-Z0-9]", "-", str(root))[:_MAX_FOLDER_NAME]
        files.update(projects.glob(f"{folder}/*.jsonl"), projects.glob(f"{folder}-*/*.jsonl"))
    return sorted(file for file in files if file.is_file())


def _read_conversation(records: Records, checkouts: Checkouts, file: Path, start: dict[str, Any]) -> Conversation:
    conversation = Conversation()
    conversation.update_time(start)
    subagents = file.with_suffix("") / "subagents"
    for transcript in (file, *subagents.rglob("agent-*.jsonl")):
        _TranscriptReader(conversation, checkouts).read(records, transcript)
    # Each run of a role also has a metadata file. `|=` keeps the larger of the two counts for each role.
    started = (get_nested(load_json(str(meta)), "agentType") for meta in subagents.rglob("agent-*.meta.json"))
    conversation.calls |= Counter(name for name in started if isinstance(name, str))
    return conversation


class _TranscriptReader:
    """Adds the edits and role calls in one agent's transcript to a conversation. Failed tool calls do not count."""

    def __init__(self, conversation: Conversation, checkouts: Checkouts) -> None:
        self.conversation = conversation
        self.checkouts = checkouts
        self.edit_ids: set[str] = set()
        self.roles_by_call_id: dict[str, str] = {}

    def read(self, records: Records, file: Path) -> None:
        for row in records.rows(file, self._is_wanted):
            self.conversation.update_time(row)
            if row.get("type") == "agent-setting" and isinstance(row.get("agentSetting"), str):
                self.roles_by_call_id["--agent"] = row["agentSetting"]  # the role was started as the main agent
            blocks = get_nested(row, "message", "content")
            if row.get("type") in ("assistant", "user") and isinstance(blocks, list):
                for block in blocks:
                    self._read_block(block)
        self.conversation.edited |= bool(self.edit_ids)
        self.conversation.calls.update(self.roles_by_call_id.values())

    def _is_wanted(self, line: bytes) -> bool:
        """Return whether a line may contain a role call, an edit, a tool's error or the `--agent` setting."""
        if b'"tool_use"' not in line:
            return b'"is_error":true' in line or b'"is_error": true' in line or b'"agentSetting"' in line
        if b'"subagent_type"' in line or b'"Agent"' in line:
            return True
        return len(self.edit_ids) < _ENOUGH_EDITS and (b'"Write"' in line or b'Edit"' in line)

    def _read_block(self, block: Any) -> None:
        """Record the tool call in a content block, or remove an earlier call if the block reports that it failed."""
        kind = get_nested(block, "type")
        tool = get_nested(block, "name")
        arguments = get_nested(block, "input")
        if kind == "tool_result" and block.get("is_error"):
            failed_id = str(block.get("tool_use_id"))
            self.edit_ids.discard(failed_id)
            self.roles_by_call_id.pop(failed_id, None)
        elif kind == "tool_use" and tool in ("Agent", "Task"):
            role = get_nested(arguments, "subagent_type") or "general-purpose"
            self.roles_by_call_id[str(block.get("id"))] = str(role)
        elif kind == "tool_use" and tool in EDITING_TOOLS:
            path = get_nested(arguments, "file_path") or get_nested(arguments, "notebook_path")
            if self.checkouts.is_work_file(path):
                self.edit_ids.add(str(block.get("id")))
