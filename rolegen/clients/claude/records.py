"""Read Claude Code's conversation records.

A conversation is `projects/FOLDER/ID.jsonl`, and the runs of the roles that it called are under `ID/subagents/`.
FOLDER is the path in which the conversation started, with `-` for each character that is not a letter or a digit.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from rolegen.clients.claude.tools import EDITING_TOOLS
from rolegen.clients.records import Checkouts, Conversation, Records, get_nested
from rolegen.guard.kernel.files import load_json

# Claude Code shortens a longer FOLDER, so only this many characters are compared.
_MAX_FOLDER_NAME = 200
# One successful edit is enough, so a transcript's later edits are not parsed once this many have been collected.
_ENOUGH_EDITS = 50


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "projects")
    for file in _candidate_files(records.folder, checkouts):
        # `app/web` and `app-web` have the same FOLDER, so the working folder in the file decides.
        start = records.first_row(file, with_key="cwd")
        if start is None:
            records.unreadable_files += 1
        elif checkouts.contains(start["cwd"]):
            records.conversations.append(_read_conversation(records, checkouts, file, start))
    return records


def _candidate_files(projects: Path, checkouts: Checkouts) -> list[Path]:
    """Return the conversations whose FOLDER suggests that they started in the project or in a subfolder of it."""
    files: set[Path] = set()
    for root in checkouts.roots:
        folder = re.sub(r"[^a-zA-Z0-9]", "-", str(root))[:_MAX_FOLDER_NAME]
        files.update(projects.glob(f"{folder}/*.jsonl"), projects.glob(f"{folder}-*/*.jsonl"))
    return sorted(file for file in files if file.is_file())


def _read_conversation(records: Records, checkouts: Checkouts, file: Path, start: dict[str, Any]) -> Conversation:
    conversation = Conversation()
    conversation.update_time(start)
    subagents = file.with_suffix("") / "subagents"
    for transcript in (file, *subagents.rglob("agent-*.jsonl")):
        _TranscriptReader(conversation, checkouts).read(records, transcript)
    # Each run of a role also has a metadata file. `|=` keeps the larger of the two counts for each role.
    started = (get_nested(load_json(str(meta)), "agentType") for meta in subagents.rglob("agent-*.meta.json"))
    conversation.calls |= Counter(name for name in started if isinstance(name, str))
    return conversation


class _TranscriptReader:
    """Adds the edits and role calls in one agent's transcript to a conversation. Failed tool calls do not count."""

    def __init__(self, conversation: Conversation, checkouts: Checkouts) -> None:
        self.conversation = conversation
        self.checkouts = checkouts
        self.edit_ids: set[str] = set()
        self.roles_by_call_id: dict[str, str] = {}

    def read(self, records: Records, file: Path) -> None:
        for row in records.rows(file, self._is_wanted):
            self.conversation.update_time(row)
            if row.get("type") == "agent-setting" and isinstance(row.get("agentSetting"), str):
                self.roles_by_call_id["--agent"] = row["agentSetting"]  # the role was started as the main agent
            blocks = get_nested(row, "message", "content")
            if row.get("type") in ("assistant", "user") and isinstance(blocks, list):
                for block in blocks:
                    self._read_block(block)
        self.conversation.edited |= bool(self.edit_ids)
        self.conversation.calls.update(self.roles_by_call_id.values())

    def _is_wanted(self, line: bytes) -> bool:
        """Return whether a line may contain a role call, an edit, a tool's error or the `--agent` setting."""
        if b'"tool_use"' not in line:
            return b'"is_error":true' in line or b'"is_error": true' in line or b'"agentSetting"' in line
        if b'"subagent_type"' in line or b'"Agent"' in line:
            return True
        return len(self.edit_ids) < _ENOUGH_EDITS and (b'"Write"' in line or b'Edit"' in line)

    def _read_block(self, block: Any) -> None:
        """Record the tool call in a content block, or remove an earlier call if the block reports that it failed."""
        kind = get_nested(block, "type")
        tool = get_nested(block, "name")
        arguments = get_nested(block, "input")
        if kind == "tool_result" and block.get("is_error"):
            failed_id = str(block.get("tool_use_id"))
            self.edit_ids.discard(failed_id)
            self.roles_by_call_id.pop(failed_id, None)
        elif kind == "tool_use" and tool in ("Agent", "Task"):
            role = get_nested(arguments, "subagent_type") or "general-purpose"
            self.roles_by_call_id[str(block.get("id"))] = str(role)
        elif kind == "tool_use" and tool in EDITING_TOOLS:
            path = get_nested(arguments, "file_path") or get_nested(arguments, "notebook_path")
            if self.checkouts.is_work_file(path):
                self.edit_ids.add(str(block.get("id")))
