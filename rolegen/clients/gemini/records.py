"""Gemini CLI's records: `tmp/PROJECT/chats/session-*.jsonl`, and its roles' in a folder named by the session's id."""

import os
from pathlib import Path

from rolegen.clients.gemini.read import EDITING
from rolegen.clients.records import Checkouts, Conversation, Records, member, moment
from rolegen.runtime.kernel import files


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "tmp")
    for sign in records.folder.glob("*/.project_root"):
        start = files.text_of(files.read_bytes("", str(sign), 4096) or b"").strip()
        if checkouts.inside(start) is None:
            continue
        for file in sign.parent.glob("chats/session-*.json*"):
            first = records.first_row(file)
            if first is None or "sessionId" not in first:
                records.foreign += 1
                continue
            conversation = Conversation(moment(first.get("startTime")))
            roles = (file.parent / Path(str(first["sessionId"])).name).glob("*.jsonl")
            for transcript in (file, *roles):
                _read_calls(records, checkouts, transcript, start, conversation)
            records.conversations.append(conversation)
    return records


def _is_wanted(line: bytes) -> bool:
    return b'"toolCalls"' in line and b'"success"' in line


def _read_calls(records: Records, checkouts: Checkouts, file: Path, start: str, conversation: Conversation) -> None:
    """A row is written again whenever one of its calls moves on, so calls are told apart by id."""
    called = {}
    for row in records.rows(file, _is_wanted):
        conversation.saw(row)
        for call in row["toolCalls"] if isinstance(row.get("toolCalls"), list) else ():
            if member(call, "status") != "success":
                continue
            if call.get("name") == "invoke_agent":
                called[str(call.get("id"))] = str(member(call, "args", "agent_name"))
            elif call.get("name") in EDITING and not conversation.edited:
                conversation.edited = checkouts.holds_work(os.path.join(start, str(member(call, "args", "file_path"))))
    conversation.calls.update(called.values())
