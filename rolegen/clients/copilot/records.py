"""Copilot CLI's records: `session-state/ID/events.jsonl`, with its roles' events in the same file."""

from pathlib import Path

from rolegen.clients.records import Checkouts, Conversation, Records, member


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "session-state")
    for file in records.folder.glob("*/events.jsonl"):
        # All projects share the folder. The first row says whose a file is, and of another's no more is read.
        first = records.first_row(file)
        folder = member(first, "data", "context", "cwd")
        if first is None or folder is None:
            records.foreign += 1
        elif checkouts.inside(folder) is not None:
            records.conversations.append(conversation := Conversation())
            conversation.saw(first)
            _read_events(records, checkouts, file, conversation)
    return records


def _read_events(records: Records, checkouts: Checkouts, file: Path, conversation: Conversation) -> None:
    for row in records.rows(file, lambda line: b'"fileEdits"' in line or b'"subagent.s' in line):
        conversation.saw(row)
        edits = member(row, "data", "fileEdits")
        is_main_agent = row.get("type") == "subagent.selected" and "agentId" not in row
        if row.get("type") == "subagent.started" or is_main_agent:
            conversation.calls[str(member(row, "data", "agentName"))] += 1
        elif isinstance(edits, list) and member(row, "data", "success") and not conversation.edited:
            conversation.edited = any(checkouts.holds_work(member(edit, "path")) for edit in edits)
