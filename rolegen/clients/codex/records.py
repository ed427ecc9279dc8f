"""Codex's records: `sessions/YEAR/MONTH/DAY/rollout-*.jsonl`, one file for each agent."""

from pathlib import Path
from typing import Any

from rolegen.clients.records import Checkouts, Conversation, Records, main_thread, member, moment


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "sessions")
    threads: dict[str, tuple[Path, dict[str, Any]]] = {}
    for file in (*records.folder.rglob("rollout-*.jsonl"), *home.glob("archived_sessions/rollout-*.jsonl")):
        # All projects share the folder. The first row says whose a file is, and of another's no more is read.
        first = records.first_row(file)
        if member(first, "type") != "session_meta" or not member(first, "payload", "cwd"):
            records.foreign += 1
        elif first and checkouts.inside(first["payload"]["cwd"]) is not None:
            facts = {key: first["payload"].get(key) for key in ("timestamp", "agent_role", "parent_thread_id")}
            threads[str(first["payload"].get("id") or file)] = (file, facts)
    parents = {thread: str(facts["parent_thread_id"] or "") for thread, (_, facts) in threads.items()}
    conversations: dict[str, Conversation] = {}
    for thread, (file, facts) in threads.items():
        conversation = conversations.setdefault(main_thread(parents, thread), Conversation())
        conversation.time = max(conversation.time, moment(facts["timestamp"]))
        if parents[thread]:
            conversation.calls[str(facts["agent_role"] or "default")] += 1
        _read_edits(records, checkouts, file, conversation)
    records.conversations += conversations.values()
    return records


def _read_edits(records: Records, checkouts: Checkouts, file: Path, conversation: Conversation) -> None:
    for row in records.rows(file, lambda line: b'"FileChange"' in line):
        item = member(row, "payload", "item")
        if member(row, "payload", "type") != "item_completed" or member(item, "type") != "FileChange":
            continue
        conversation.saw(row)
        if not conversation.edited and item.get("status", "completed") == "completed":
            changes = item.get("changes")
            conversation.edited = isinstance(changes, dict) and any(map(checkouts.holds_work, changes))
