"""Run the real Gemini CLI, and answer its requests in the format of the Gemini API."""

import json
import os
import re
from pathlib import Path
from typing import Any

from rolegen.clients.config import array
from rolegen.clients.driver import Command, Job, keep_json_keys, model_option, remove_header_key
from rolegen.clients.gemini.format import EDITING_TOOLS
from rolegen.clients.records import Checkouts, Conversation, Records, get_nested, parse_time
from rolegen.clients.script import Call, Request, Say, Script, Shell, Spawn, Step, Write, tag, texts
from rolegen.core.digest import sha256
from rolegen.core.regex import regex
from rolegen.core.source import text_of
from rolegen.guard.kernel import files

_ENV_FILES = (".gemini/.env", ".env")
_LOGIN_VARIABLE = regex(r"""^(?:export +)?(GEMINI_API_\w+|GOOGLE_\w+) *= *["']?([^"'\s#]+)""", re.MULTILINE)
_READER_POLICY = """rule = [
{toolName = "*", decision = "deny", priority = 900},
{toolName = ["read_file", "grep_search", "glob", "list_directory"], decision = "allow", priority = 950}]
"""


class Gemini:
    name = "gemini"
    request_path = ":streamGenerateContent"
    inside_variable = "GEMINI_CLI"
    hidden = "whether you have trusted this folder and acknowledged each role; until then hooks and roles are skipped"

    def remove_external_settings(self, root: Path) -> None:
        kept = ("hooks", "hooksConfig", "agents", "context", "experimental")
        keep_json_keys(root / ".gemini/settings.json", *kept, has_comments=True)
        for path in _ENV_FILES:
            (root / path).unlink(missing_ok=True)
        remove_header_key(root, ".gemini/agents", "(?:mcp_servers|agent_card_url)")

    def environment(self, home: Path, root: Path, address: str) -> dict[str, str]:
        # Gemini CLI loads a role only after the user has acknowledged it, which it stores as a hash of the file.
        digests = {}
        for file in root.glob(".gemini/agents/*.md"):
            name = re.search(rb"^name: *[\"']?([\w-]+)", file.read_bytes(), re.MULTILINE)
            digests[name[1].decode() if name else file.stem] = sha256(file.read_bytes())
        (home / ".gemini/acknowledgments").mkdir(parents=True, exist_ok=True)
        (home / ".gemini/acknowledgments/agents.json").write_text(json.dumps({str(root): digests}))
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": address, "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def command(self, job: Job) -> Command:
        if job.kind == "scripted":
            return Command(["--model=gemini-2.5-pro", "--yolo"])
        found = (_LOGIN_VARIABLE.findall(text_of(file.read_bytes())) for file in job.login_files(*_ENV_FILES))
        login = {name: value for name, value in next(found, ()) if name not in os.environ}
        self.remove_external_settings(job.root)
        # With `--skip-trust`, Gemini CLI does not load the guard.
        options = ["--skip-trust", "--allowed-mcp-server-names=rolegen-none", "--extensions=none"]
        if job.role:  # A role cannot be started directly, so the main agent is given the role's prompt.
            options.append("--yolo" if job.role.has_shell else "--approval-mode=auto_edit")
            options += [*model_option(job.role.values.get("model")), f"--prompt=Your role:\n\n{job.role.prompt.text}"]
            return Command(options, login)
        (job.root / ".gemini/settings.json").unlink(missing_ok=True)  # Its hooks would run the project's commands.
        policy = job.root.parent / "reader-policy.toml"
        policy.write_text(_READER_POLICY, "utf-8")
        return Command([*options, f"--policy={policy}"], login)

    def offers(self, text: str, role: str) -> bool:
        # Matches a line that starts with `- NAME -> ` or `<name>NAME</name>`.
        pattern = rf"^\s*(?:- {re.escape(role)} -> |<name>{re.escape(role)}</name>)"
        return re.search(pattern, text, re.MULTILINE) is not None

    def respond(self, script: Script, root: Path, request: Request) -> list[dict[str, Any]]:
        user_turns = [turn for turn in request["contents"] if turn["role"] == "user"]
        user_texts = [part.get("text") for turn in user_turns for part in turn["parts"]]
        tool_groups = request.get("tools") or ()
        tools = {tool["name"] for group in tool_groups for tool in group.get("functionDeclarations", ())}
        with script.lock:
            # A request that offers no tools does not come from an agent, and must not use up a step.
            actor = script.find_actor("\n".join(texts(user_texts))) if tools else None
            step = _translate(root, script.next_step(actor, request), is_role="complete_task" in tools)
        part: dict[str, Any]
        if isinstance(step, Say):
            part = {"text": step.text}
        else:
            part = {"functionCall": {"name": step.name, "args": step.arguments}}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _translate(root: Path, step: Step, is_role: bool) -> Say | Call:
    """Return the step as a reply, or as a call of one of Gemini CLI's tools. A role replies with `complete_task`."""
    match step:
        case Say(text) if is_role:
            return Call("complete_task", {"result": text})
        case Write(path, text):
            return Call("write_file", {"file_path": str(root / path), "content": text})
        case Shell(command):
            return Call("run_shell_command", {"command": command})
        case Spawn(role, role_actor):
            return Call("invoke_agent", {"agent_name": role, "prompt": tag(role_actor)})
        case _:
            return step


# Read Gemini CLI's conversation records.
#
# A conversation is `tmp/PROJECT/chats/session-*.jsonl`. The runs of its roles are beside it, in a folder named after
# the session's id. `tmp/PROJECT/.project_root` contains the path of the folder in which Gemini CLI was started.

_MAX_PATH_BYTES = 4096


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "tmp")
    for root_file in records.folder.glob("*/.project_root"):
        cwd = files.text_of(files.read_bytes("", str(root_file), _MAX_PATH_BYTES) or b"").strip()
        if not checkouts.contains(cwd):
            continue
        for file in root_file.parent.glob("chats/session-*.json*"):
            first = records.first_row(file)
            if first is None or "sessionId" not in first:
                records.unreadable_files += 1
                continue
            conversation = Conversation(parse_time(first.get("startTime")))
            role_files = (file.parent / Path(str(first["sessionId"])).name).glob("*.jsonl")
            for transcript in (file, *role_files):
                _read_calls(records, checkouts, transcript, cwd, conversation)
            records.conversations.append(conversation)
    return records


def _may_have_successful_call(line: bytes) -> bool:
    return b'"toolCalls"' in line and b'"success"' in line


def _read_calls(records: Records, checkouts: Checkouts, file: Path, cwd: str, conversation: Conversation) -> None:
    """Add the successful role calls and edits in one agent's record to the conversation.

    Gemini CLI writes a row again whenever the status of one of its calls changes, so calls are deduplicated by id.
    """
    roles_by_call_id = {}
    for row in records.rows(file, _may_have_successful_call):
        conversation.update_time(row)
        for call in array(row, "toolCalls"):
            if get_nested(call, "status") != "success":
                continue
            if call.get("name") == "invoke_agent":
                roles_by_call_id[str(call.get("id"))] = str(get_nested(call, "args", "agent_name"))
            elif call.get("name") in EDITING_TOOLS and not conversation.edited:
                path = os.path.join(cwd, str(get_nested(call, "args", "file_path")))
                conversation.edited = checkouts.is_work_file(path)
    conversation.calls.update(roles_by_call_id.values())
