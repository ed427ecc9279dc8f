"""Read Codex's conversation records. Each agent has its own file, `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from rolegen.clients.records import Checkouts, Conversation, Records, get_nested, main_thread, parse_time


class _Thread(NamedTuple):
    """One agent's record."""

    file: Path
    start_time: datetime
    role: str
    parent_id: str
    """The id of the thread that started this one, or "" for a main agent."""


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "sessions")
    threads = _find_threads(records, checkouts, home)
    parents = {thread_id: thread.parent_id for thread_id, thread in threads.items()}
    conversations: dict[str, Conversation] = {}
    for thread_id, thread in threads.items():
        conversation = conversations.setdefault(main_thread(parents, thread_id), Conversation())
        conversation.time = max(conversation.time, thread.start_time)
        if thread.parent_id:
            conversation.calls[thread.role] += 1
        _read_edits(records, checkouts, thread.file, conversation)
    records.conversations += conversations.values()
    return records


def _find_threads(records: Records, checkouts: Checkouts, home: Path) -> dict[str, _Thread]:
    """Return the project's threads by id. All projects share the folder, so only the first row of each file is read."""
    threads = {}
    for file in (*records.folder.rglob("rollout-*.jsonl"), *home.glob("archived_sessions/rollout-*.jsonl")):
        first = records.first_row(file)
        metadata = get_nested(first, "payload")
        if get_nested(first, "type") != "session_meta" or not get_nested(metadata, "cwd"):
            records.unreadable_files += 1
        elif checkouts.contains(metadata["cwd"]):
            threads[str(metadata.get("id") or file)] = _Thread(
                file=file,
                start_time=parse_time(metadata.get("timestamp")),
                role=str(metadata.get("agent_role") or "default"),
                parent_id=str(metadata.get("parent_thread_id") or ""),
            )
    return threads


def _read_edits(records: Records, checkouts: Checkouts, file: Path, conversation: Conversation) -> None:
    """Update the conversation's `time` and `edited` from the file changes in one agent's record."""
    for row in records.rows(file, lambda line: b'"FileChange"' in line):
        item = get_nested(row, "payload", "item")
        if get_nested(row, "payload", "type") != "item_completed" or get_nested(item, "type") != "FileChange":
            continue
        conversation.update_time(row)
        if not conversation.edited and item.get("status", "completed") == "completed":
            changes = item.get("changes")  # its keys are the paths
            conversation.edited = isinstance(changes, dict) and any(map(checkouts.is_work_file, changes))
