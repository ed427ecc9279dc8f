"""Drive Claude Code."""

import json
import os
import re
from pathlib import Path
from typing import Any

from rolegen.clients.base import RoleFile
from rolegen.clients.claude import read, settings
from rolegen.clients.driver import drop_from_headers, keep_keys
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts

_PRINT = ("-p", "--strict-mcp-config", "--no-session-persistence")


class Claude:
    name = "claude"
    request_path = "/v1/messages"
    inside_variable = "CLAUDECODE"
    hidden = "your own and your organisation's settings, which can deny a role or turn hooks off"

    def disarm(self, root: Path) -> None:
        (root / ".mcp.json").unlink(missing_ok=True)
        for path in (settings.FILE, settings.LOCAL_FILE):
            keep_keys(root / path, "permissions", "hooks", "disableAllHooks")
        drop_from_headers(root, read.FOLDER, "mcpServers")

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        (home / ".claude.json").write_text(json.dumps({"projects": {str(root): {"hasTrustDialogAccepted": True}}}))
        return {
            "ANTHROPIC_BASE_URL": address,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def scripted_command(self, program: str) -> list[str]:
        return [program, *_PRINT, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]

    def reading_command(self, program: str, model: str | None) -> list[str]:
        # The project's settings are left out: their hooks are commands that the project names.
        options = ["--setting-sources", "user", "--tools", "Read,Grep,Glob"]
        return [program, *_PRINT, *options, *([f"--model={model}"] if model else [])]

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        return [*self.scripted_command(program), f"--agent={role.name}"]

    def offers(self, text: str, role: str) -> bool:
        return re.search(rf"^- {re.escape(role)}: (?:.*\n){{0,200}}?.*\(Tools: ", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any]]:
        said = [message["content"] for message in request["messages"] if message["role"] == "user"]
        blocks = [content for content in said if isinstance(content, str)]
        blocks += [block for content in said if isinstance(content, list) for block in content]
        task = "\n".join(texts([block for block in blocks if isinstance(block, str) or block["type"] == "text"]))
        with script.lock:
            actor = script.actor_in(task) if request.get("tools") else None
            step = _translate(script, actor, root, script.next_step(actor, request))
        block: dict[str, Any] = {"type": "text", "text": ""}
        if isinstance(step, Say):
            delta, reason = {"type": "text_delta", "text": step.text}, "end_turn"
        else:
            block = {"type": "tool_use", "id": f"toolu_{os.urandom(8).hex()}", "name": step.name, "input": {}}
            delta, reason = (
                {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)},
                "tool_use",
            )
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{os.urandom(8).hex()}", "type": "message", "role": "assistant", "content": []}
        return [
            {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


def _translate(script: Script, actor: str | None, root: Path, step: Step) -> Say | Call:
    match step:
        case Write(path, text):
            write = Call("Write", {"file_path": str(root / path), "content": text})
            if not (root / path).exists():
                return write
            script.then(actor, write)  # a file must be read before it is overwritten
            return Call("Read", {"file_path": str(root / path)})
        case Shell(command):
            return Call("Bash", {"command": command})
        case Spawn(role, part):
            task = {
                "subagent_type": role,
                "description": "Check",
                "prompt": tag(part),
                "run_in_background": False,
            }
            return Call("Agent", task)
        case _:
            return step
