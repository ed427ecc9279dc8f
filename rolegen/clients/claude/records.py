"""Claude Code's records: `projects/FOLDER/ID.jsonl`, and under `ID/subagents/` the roles that it called."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from rolegen.clients.claude.tools import EDITING
from rolegen.clients.records import Checkouts, Conversation, Records, member
from rolegen.runtime.kernel.files import load_json

_LONGEST_NAME = 200
# With this many edits that were not refused, further ones say nothing new.
_ENOUGH_EDITS = 50


def read_records(home: Path, checkouts: Checkouts) -> Records:
    records = Records(home / "projects")
    for file in _candidates(records.folder, checkouts):
        # A folder's name does not tell `app/web` from `app-web`, so each record is asked where it began.
        start = records.first_row(file, having="cwd")
        if start is None:
            records.foreign += 1
        elif checkouts.inside(start["cwd"]) is not None:
            records.conversations.append(_conversation(records, checkouts, file, start))
    return records


def _candidates(projects: Path, checkouts: Checkouts) -> list[Path]:
    names = {re.sub(r"[^a-zA-Z0-9]", "-", str(root))[:_LONGEST_NAME] for root in checkouts.roots}
    files = {file for name in names for ending in ("", "-*") for file in projects.glob(f"{name}{ending}/*.jsonl")}
    return sorted(file for file in files if file.is_file())


def _conversation(records: Records, checkouts: Checkouts, file: Path, start: dict[str, Any]) -> Conversation:
    conversation = Conversation()
    conversation.saw(start)
    subagents = file.with_suffix("") / "subagents"
    for transcript in (file, *subagents.rglob("agent-*.jsonl")):
        _Transcript(conversation, checkouts).read(records, transcript)
    started = (member(load_json(str(meta)), "agentType") for meta in subagents.rglob("agent-*.meta.json"))
    conversation.calls |= Counter(name for name in started if isinstance(name, str))
    return conversation


class _Transcript:
    """One agent's tool calls, by id. One that the client refused is dropped when its result comes."""

    def __init__(self, conversation: Conversation, checkouts: Checkouts) -> None:
        self.conversation, self.checkouts = conversation, checkouts
        self.edits: set[str] = set()
        self.calls: dict[str, str] = {}

    def read(self, records: Records, file: Path) -> None:
        for row in records.rows(file, self._is_wanted):
            self.conversation.saw(row)
            if row.get("type") == "agent-setting" and isinstance(row.get("agentSetting"), str):
                self.calls["--agent"] = row["agentSetting"]
            blocks = member(row, "message", "content")
            if row.get("type") in ("assistant", "user") and isinstance(blocks, list):
                for block in blocks:
                    self._take(block)
        self.conversation.edited |= bool(self.edits)
        self.conversation.calls.update(self.calls.values())

    def _is_wanted(self, line: bytes) -> bool:
        if b'"tool_use"' not in line:
            return b'"is_error":true' in line or b'"is_error": true' in line or b'"agentSetting"' in line
        if b'"subagent_type"' in line or b'"Agent"' in line:
            return True
        return len(self.edits) < _ENOUGH_EDITS and (b'"Write"' in line or b'Edit"' in line)

    def _take(self, block: Any) -> None:
        kind, name, given = member(block, "type"), member(block, "name"), member(block, "input")
        if kind == "tool_result" and block.get("is_error"):
            self.edits.discard(str(block.get("tool_use_id")))
            self.calls.pop(str(block.get("tool_use_id")), None)
        elif kind == "tool_use" and name in ("Agent", "Task"):
            self.calls[str(block.get("id"))] = str(member(given, "subagent_type") or "general-purpose")
        elif kind == "tool_use" and name in EDITING:
            path = member(given, "file_path") or member(given, "notebook_path")
            if self.checkouts.holds_work(path):
                self.edits.add(str(block.get("id")))
