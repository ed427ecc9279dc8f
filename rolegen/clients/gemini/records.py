"""Read Gemini CLI's conversation records.

A conversation is `tmp/PROJECT/chats/session-*.jsonl`. The runs of its roles are beside it, in a folder named after the
session's id. `tmp/PROJECT/.project_root` contains the path of the folder in which Gemini CLI was started.
"""

import os
from pathlib import Path

from rolegen.clients.config import array
from rolegen.clients.gemini.read import EDITING_TOOLS
from rolegen.clients.records import Checkouts, Conversation, Records, get_nested, parse_time
from rolegen.guard.kernel import files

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
