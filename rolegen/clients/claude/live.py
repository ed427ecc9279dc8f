"""Run the real Claude Code, and answer its requests in the format of the Messages API."""

import json
import os
import re
from pathlib import Path
from typing import Any

from rolegen.clients.claude import read, settings
from rolegen.clients.config import array, table
from rolegen.clients.driver import Command, Job, keep_json_keys, remove_header_key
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
            keep_json_keys(root / path, "permissions", "hooks", "disableAllHooks")
        remove_header_key(root, read.FOLDER, "mcpServers")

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
