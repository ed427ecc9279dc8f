"""Synthetic records of conversations."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path


def record_conversation(project, number, *roles, edits="src/a.py", tail=""):
    """Write Claude Code's record of a conversation that calls `roles` and edits a file, and return its path.

    `number` is its time, in minutes from now. `tail` is raw text to add to the record.
    """
    time = (datetime.now(UTC) + timedelta(minutes=number)).isoformat()
    uses = [{"name": "Agent", "input": {"subagent_type": role}} for role in roles]
    uses += [{"name": "Write", "input": {"file_path": str(project.root / edits)}}] if edits else []
    blocks = [{"type": "tool_use", "id": str(index), **use} for index, use in enumerate(uses)]
    row = {"type": "assistant", "cwd": str(project.root), "timestamp": time, "message": {"content": blocks}}
    file = Path.home() / ".claude/projects" / re.sub("[^a-zA-Z0-9]", "-", str(project.root)) / f"{number}.jsonl"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(row) + "\n" + tail)
    return file
