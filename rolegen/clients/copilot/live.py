"""Drive Copilot CLI."""

import re
from pathlib import Path
from typing import Any

from rolegen.clients import chat
from rolegen.clients.base import RoleFile
from rolegen.clients.driver import drop_from_headers
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag


class Copilot:
    name = "copilot"
    request_path = chat.PATH
    hidden = "whether you have trusted this folder, without which hooks are skipped; and your own roles, which win"

    def __init__(self, model: str = "scripted") -> None:
        """A model's name selects the editing tool. No such model is ever contacted."""
        self.model = model

    def disarm(self, root: Path) -> None:
        for path in (".mcp.json", ".github/mcp.json", ".vscode/mcp.json", ".github/lsp.json"):
            (root / path).unlink(missing_ok=True)
        drop_from_headers(root, ".github/agents", "mcp-servers")
        drop_from_headers(root, ".claude/agents", "(?:mcp-servers|mcpServers)")

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        return {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{address}/v1", "COPILOT_MODEL": self.model}

    def scripted_command(self, program: str) -> list[str]:
        return [program, "--silent", "--allow-all-tools", "--trust-folder"]

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        # The folder is not trusted: a hook would take this role for the main agent.
        return [program, "--silent", "--allow-all-tools", f"--agent={role.name}"]

    def offers(self, text: str, role: str) -> bool:
        return re.search(rf"^- \*\*{re.escape(role)}\*\*: ", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any] | str]:
        return chat.respond(script, request, lambda step: _translate(root, request, step))


def _translate(root: Path, request: Request, step: Step) -> Say | Call:
    match step:
        case Write() if chat.has_tool(request, "apply_patch"):
            return Call("apply_patch", {"input": step.as_patch(root)})
        case Write(path, text) if (root / path).is_file():
            old = (root / path).read_text("utf-8", "replace")
            return Call("edit", {"path": str(root / path), "old_str": old, "new_str": text})
        case Write(path, text):
            (root / path).parent.mkdir(parents=True, exist_ok=True)  # `create` makes no folder
            return Call("create", {"path": str(root / path), "file_text": text})
        case Shell(command):
            return Call("bash", {"command": command, "description": "Run it"})
        case Spawn(role, part):
            return Call(
                "task", {"agent_type": role, "name": part, "description": "Check", "prompt": tag(part), "mode": "sync"}
            )
        case _:
            return step
