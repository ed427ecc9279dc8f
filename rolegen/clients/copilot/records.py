"""Read Copilot CLI's conversation records. Each is `session-state/ID/events.jsonl`, and includes its roles' events."""

from pathlib import Path

from rolegen.clients.records import Checkouts, Conversation, Records, get_nested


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
