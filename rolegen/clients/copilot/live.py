"""Run the real Copilot CLI, and answer its requests in the format of the chat completions API."""

import re
from pathlib import Path
from typing import Any

from rolegen.clients.config import table
from rolegen.clients.driver import Command, Job, json_objects, remove_header_key
from rolegen.clients.records import Checkouts, Conversation, Records, get_nested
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


class Copilot:
    name = "copilot"
    request_path = CHAT_PATH
    inside_variable = "COPILOT_CLI"
    hidden = "whether you have trusted this folder, which hooks need, and your personal roles, which take precedence"

    def __init__(self, model: str = "scripted") -> None:
        """The name `model` decides which editing tool the client offers. Requests go only to the scripted model."""
        self.model = model

    def remove_external_settings(self, root: Path) -> None:
        for path in (".mcp.json", ".github/mcp.json", ".vscode/mcp.json", ".github/lsp.json"):
            (root / path).unlink(missing_ok=True)
        remove_header_key(root, ".github/agents", "mcp-servers")
        remove_header_key(root, ".claude/agents", "(?:mcp-servers|mcpServers)")

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        return {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{address}/v1", "COPILOT_MODEL": self.model}

    def command(self, job: Job) -> Command:
        listed = json_objects(job.query(Command(["mcp", "list", "--json"])))
        options = [f"--disable-mcp-server={name}" for each in listed for name in table(each, "mcpServers")]
        options.append("--disable-builtin-mcps")
        if job.kind == "read":
            limits = ("--disallow-temp-dir", "--no-custom-instructions", "--available-tools=view,grep,rg,glob")
            return Command([*options, "--silent", *limits])
        if job.kind != "scripted":
            self.remove_external_settings(job.root)
        if job.kind == "route":
            return Command([*options, "--allow-tool=write", "--output-format=json"])
        # A role gets no `--trust-folder`, so that no hook runs: the guard would treat it as the main agent.
        agent = f"--agent={job.role.name}" if job.role else "--trust-folder"
        return Command([*options, "--silent", "--allow-all-tools", agent])

    def called_roles(self, root: Path, events: list[dict[str, Any]]) -> list[str] | None:
        starts = [table(event, "data") for event in events if event.get("type") == "subagent.started"]
        return [str(start.get("agentDisplayName") or start.get("agentName")) for start in starts] if events else None

    def offers(self, text: str, role: str) -> bool:
        # Matches a line that starts with `- **NAME**: `.
        return re.search(rf"^- \*\*{re.escape(role)}\*\*: ", text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any] | str]:
        return chat_response(script, request, lambda step: _translate(root, request, step))


def _translate(root: Path, request: Request, step: Step) -> Say | Call:
    """Return the step as a reply, or as a call of one of Copilot CLI's tools."""
    match step:
        case Write() if chat_has_tool(request, "apply_patch"):
            return Call("apply_patch", {"input": step.as_patch(root)})
        case Write(path, text) if (root / path).is_file():
            old = (root / path).read_text("utf-8", "replace")
            return Call("edit", {"path": str(root / path), "old_str": old, "new_str": text})
        case Write(path, text):
            (root / path).parent.mkdir(parents=True, exist_ok=True)  # `create` does not create folders
            return Call("create", {"path": str(root / path), "file_text": text})
        case Shell(command):
            return Call("bash", {"command": command, "description": "Run it"})
        case Spawn(role, actor):
            task = {"agent_type": role, "name": actor, "description": "Check", "prompt": tag(actor), "mode": "sync"}
            return Call("task", task)
        case _:
            return step


# Read Copilot CLI's conversation records. Each is `session-state/ID/events.jsonl`, and includes its roles' events.


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "session-state")
    for file in records.folder.glob("*/events.jsonl"):
        # All projects share the folder. The first row names the project, and only that row of other projects is read.
        first = records.first_row(file)
        folder = get_nested(first, "data", "context", "cwd")
        if first is None or folder is None:
            records.unreadable_files += 1
        elif checkouts.contains(folder):
            conversation = Conversation()
            conversation.update_time(first)
            _read_events(records, checkouts, file, conversation)
            records.conversations.append(conversation)
    return records


def _read_events(records: Records, checkouts: Checkouts, file: Path, conversation: Conversation) -> None:
    """Add the role calls and the successful edits in a record to the conversation."""
    for row in records.rows(file, lambda line: b'"fileEdits"' in line or b'"subagent.s' in line):
        conversation.update_time(row)
        edits = get_nested(row, "data", "fileEdits")
        role_is_main_agent = row.get("type") == "subagent.selected" and "agentId" not in row
        if row.get("type") == "subagent.started" or role_is_main_agent:
            conversation.calls[str(get_nested(row, "data", "agentName"))] += 1
        elif isinstance(edits, list) and get_nested(row, "data", "success") and not conversation.edited:
            conversation.edited = any(checkouts.is_work_file(get_nested(edit, "path")) for edit in edits)
