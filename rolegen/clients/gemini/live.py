"""Drive Gemini CLI."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from rolegen.clients.base import RoleFile
from rolegen.clients.driver import drop_from_headers, keep_keys
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts


class Gemini:
    name = "gemini"
    request_path = ":streamGenerateContent"
    hidden = "whether you have trusted this folder and acknowledged each role's file; until then both are skipped"

    def disarm(self, root: Path) -> None:
        kept = ("hooks", "hooksConfig", "agents", "context", "experimental")
        keep_keys(root / ".gemini/settings.json", *kept, has_comments=True)
        for path in (".env", ".gemini/.env"):
            (root / path).unlink(missing_ok=True)
        drop_from_headers(root, ".gemini/agents", "(?:mcp_servers|agent_card_url)")

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        digests = {}
        for file in root.glob(".gemini/agents/*.md"):
            name = re.search(rb"^name: *[\"']?([\w-]+)", file.read_bytes(), re.MULTILINE)
            digests[name[1].decode() if name else file.stem] = hashlib.sha256(file.read_bytes()).hexdigest()
        (home / ".gemini/acknowledgments").mkdir(parents=True, exist_ok=True)
        (home / ".gemini/acknowledgments/agents.json").write_text(json.dumps({str(root): digests}))
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": address, "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def scripted_command(self, program: str) -> list[str]:
        return [program, "--model", "gemini-2.5-pro", "--yolo"]

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        # No role can be started as the main agent, so that is given its prompt. `--skip-trust` leaves the guard out.
        model = [f"--model={role.values['model']}"] if role.values.get("model", "inherit") != "inherit" else []
        return [
            program,
            "--skip-trust",
            "--approval-mode=auto_edit",
            *model,
            f"--prompt=Your role:\n\n{role.prompt.text}",
        ]

    def offers(self, text: str, role: str) -> bool:
        return (
            re.search(rf"^\s*(?:- {re.escape(role)} -> |<name>{re.escape(role)}</name>)", text, re.MULTILINE)
            is not None
        )

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any]]:
        said = [part.get("text") for turn in request["contents"] if turn["role"] == "user" for part in turn["parts"]]
        tools = {tool["name"] for group in request.get("tools") or () for tool in group.get("functionDeclarations", ())}
        with script.lock:
            actor = script.actor_in("\n".join(texts(said))) if tools else None
            step = _translate(root, script.next_step(actor, request), "complete_task" in tools)
        part = (
            {"text": step.text}
            if isinstance(step, Say)
            else {"functionCall": {"name": step.name, "args": step.arguments}}
        )
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _translate(root: Path, step: Step, is_role: bool) -> Say | Call:
    match step:
        case Say(text) if is_role:
            return Call("complete_task", {"result": text})
        case Write(path, text):
            return Call("write_file", {"file_path": str(root / path), "content": text})
        case Shell(command):
            return Call("run_shell_command", {"command": command})
        case Spawn(role, part):
            return Call("invoke_agent", {"agent_name": role, "prompt": tag(part)})
        case _:
            return step
