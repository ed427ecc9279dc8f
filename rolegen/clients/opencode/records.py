"""Read OpenCode's conversation records.

They are in one SQLite database, which has a row in `session` for each agent and a row in `part` for each tool call.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from rolegen.clients.records import Checkouts, Conversation, Records, main_thread
from rolegen.guard.dialects.codex import files_in_patch

_SESSIONS = "SELECT id, parent_id, directory, agent, time_updated FROM session"
# Selects the path or the patch of each edit that one session completed.
_EDITS = """
    SELECT json_extract(data, '$.state.input.filePath'), json_extract(data, '$.state.input.patchText') FROM part
    WHERE session_id = ? AND json_valid(data) AND json_extract(data, '$.state.status') = 'completed'
    AND json_extract(data, '$.tool') IN ('write', 'edit', 'multiedit', 'patch', 'apply_patch')
"""


def read_records(home: Path, checkouts: Checkouts) -> Records:
    """Return the project's conversations. `home` is unused, because the database is in the user's data folder."""
    data_home = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    records = Records(Path(data_home, "opencode").absolute())
    file = records.folder / "opencode.db"
    try:
        if file.is_file():
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
                records.conversations += _read_conversations(database, checkouts)
    except (sqlite3.Error, TypeError, ValueError, OverflowError):
        records.unreadable_files += 1
    return records


def _read_conversations(database: sqlite3.Connection, checkouts: Checkouts) -> list[Conversation]:
    sessions = [
        (session_id, parent_id, folder, agent, updated_ms)
        for session_id, parent_id, folder, agent, updated_ms in database.execute(_SESSIONS)
        if checkouts.contains(folder)
    ]
    parents = {session_id: parent_id or "" for session_id, parent_id, *_ in sessions}
    conversations: dict[str, Conversation] = {}
    for session_id, parent_id, folder, agent, updated_ms in sessions:
        conversation = conversations.setdefault(main_thread(parents, session_id), Conversation())
        conversation.time = max(conversation.time, datetime.fromtimestamp(updated_ms / 1000, UTC))
        if parent_id:
            conversation.calls[str(agent)] += 1
        if not conversation.edited:
            paths = _edited_paths(database, session_id)
            conversation.edited = any(checkouts.is_work_file(os.path.join(folder, path)) for path in paths)
    return list(conversations.values())


def _edited_paths(database: sqlite3.Connection, session_id: str) -> Iterator[str]:
    """Yield the paths that a session edited. They are absolute, or relative to the session's folder."""
    for file_path, patch in database.execute(_EDITS, (session_id,)):
        paths = files_in_patch(patch) if patch else (file_path,)
        yield from (path for path in paths if path)
