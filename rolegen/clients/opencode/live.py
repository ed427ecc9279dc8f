"""Run the real OpenCode, and answer its requests in the format of the chat completions API."""

import json
import re
from pathlib import Path
from typing import Any

from rolegen.clients import chat
from rolegen.clients.base import RoleFile
from rolegen.clients.config import table
from rolegen.clients.driver import Command, edit_file, json_lines, keep_json_keys, model_option
from rolegen.clients.opencode import settings
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag

# Runs that start together would compete for the user's database of sessions.
_NO_DATABASE = {"OPENCODE_DB": ":memory:"}


class OpenCode:
    """The `Driver` for OpenCode."""

    name = "opencode"
    request_path = chat.PATH
    hidden = "your own settings, which can deny a role; also, the scripted model replaces each role's `model`"

    def __init__(self, model: str = "scripted") -> None:
        """The name `model` decides which editing tool the client offers. Requests go only to the scripted model."""
        self.model = model

    def remove_external_settings(self, root: Path) -> None:
        for path in settings.FILES:
            keep_json_keys(root / path, "agent", "permission", "tools", has_comments=True)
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

    def scripted_command(self, program: str) -> list[str]:
        return [program, "run", "--title", "rolegen"]

    def role_command(self, program: str, role: RoleFile) -> list[str]:
        # A role cannot be started directly, so the main agent is given the role's prompt.
        # With `--pure`, OpenCode does not load the guard.
        model = model_option(role.values.get("model"))
        return [*self.scripted_command(program), "--pure", *model, f"Your role:\n\n{role.prompt.text}"]

    def reader_command(self, program: str, root: Path, model: str | None) -> Command:
        permission = {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"}
        variables = {
            "OPENCODE_PERMISSION": json.dumps(permission),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            **_NO_DATABASE,
        }
        return Command([*self.scripted_command(program), "--pure", *model_option(model)], variables)

    def main_command(self, program: str, root: Path) -> Command:
        self.remove_external_settings(root)
        variables = {"OPENCODE_PERMISSION": json.dumps({"bash": "deny", "webfetch": "deny"}), **_NO_DATABASE}
        return Command([*self.scripted_command(program), "--format=json"], variables)

    def called_roles(self, root: Path, output: str) -> list[str] | None:
        # OpenCode prints a call only when the role has finished.
        events = json_lines(output)
        calls = [table(event, "part") for event in events if table(event, "part").get("tool") == "task"]
        return [str(table(table(call, "state"), "input").get("subagent_type")) for call in calls] if events else None

    def offers(self, text: str, role: str) -> bool:
        # Matches a line that starts with `- NAME: `.
        return re.search(rf"^- {re.escape(role)}: ", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any] | str]:
        return chat.respond(script, request, lambda step: _translate(root, request, step))


def _translate(root: Path, request: Request, step: Step) -> Say | Call:
    """Return the step as a reply, or as a call of one of OpenCode's tools."""
    match step:
        case Write() if chat.has_tool(request, "apply_patch"):
            return Call("apply_patch", {"patchText": step.as_patch(root)})
        case Write(path, text):
            return Call("write", {"filePath": str(root / path), "content": text})
        case Shell(command):
            return Call("bash", {"command": command, "description": "Run it"})
        case Spawn(role, actor):
            return Call("task", {"subagent_type": role, "description": "Check", "prompt": tag(actor)})
        case _:
            return step
