"""OpenCode's records: one SQLite database, with a row in `session` for each agent and in `part` for each tool call."""

import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from rolegen.clients.records import Checkouts, Conversation, Records, main_thread
from rolegen.runtime.dialects.codex import patched

_SESSIONS = "SELECT id, parent_id, directory, agent, time_updated FROM session"
_EDITS = """
    SELECT json_extract(data, '$.state.input.filePath'), json_extract(data, '$.state.input.patchText') FROM part
    WHERE session_id = ? AND json_valid(data) AND json_extract(data, '$.state.status') = 'completed'
    AND json_extract(data, '$.tool') IN ('write', 'edit', 'multiedit', 'patch', 'apply_patch')
"""


def read_records(home: Path, checkouts: Checkouts) -> Records:
    """They lie with the user's data, not in `home`."""
    records = Records(Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode").absolute())
    file = records.folder / "opencode.db"
    try:
        if file.is_file():
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
                records.conversations += _conversations(database, checkouts)
    except (sqlite3.Error, TypeError, ValueError, OverflowError):
        records.foreign += 1
    return records


def _conversations(database: sqlite3.Connection, checkouts: Checkouts) -> list[Conversation]:
    sessions = [row for row in database.execute(_SESSIONS) if checkouts.inside(row[2]) is not None]
    parents = {session: parent or "" for session, parent, *_ in sessions}
    found: dict[str, Conversation] = {}
    for session, parent, folder, agent, milliseconds in sessions:
        conversation = found.setdefault(main_thread(parents, session), Conversation())
        conversation.time = max(conversation.time, datetime.fromtimestamp(milliseconds / 1000, UTC))
        if parent:
            conversation.calls[str(agent)] += 1
        if not conversation.edited:
            edits = database.execute(_EDITS, (session,))
            paths = (path for file, patch in edits for path in (patched(patch) if patch else [file]) if path)
            conversation.edited = any(checkouts.holds_work(os.path.join(folder, path)) for path in paths)
    return list(found.values())
