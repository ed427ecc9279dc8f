"""The dialect of Copilot in VS Code, written from its documentation.

VS Code runs the hooks of Copilot CLI and of Claude Code for every tool, because it ignores matchers. Its tool calls are
not documented to name the role, so a zone is checked when the role stops.
"""

from __future__ import annotations

from .base import Dialect, files_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload

_EDIT_TOOLS = (
    "create_file",
    "createFile",
    "editFiles",
    "edit_files",
    "edit_notebook_file",
    "insert_edit_into_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
)


class VSCode(Dialect):
    client = "copilot"
    shell_tools = ("run_in_terminal", "runInTerminal", "runTerminalCommand", "run_task", "create_and_run_task")
    names_role_in_hooks = False
    has_reliable_stop = False

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        event.names_role_in_hooks = event.role is not None
        if event.tool in self.shell_tools:
            super().read_tool_call(event, arguments)
        elif event.tool == "apply_patch":
            event.kind, event.targets = "edit", files_in_patch(str(arguments.get("input")))
        elif event.tool in _EDIT_TOOLS:
            edits = [arguments, *(arguments.get("replacements") or ()), *(arguments.get("files") or ())]
            paths = [edit.get("filePath") if isinstance(edit, dict) else edit for edit in edits]
            event.kind, event.targets = "edit", tuple(path for path in paths if isinstance(path, str))
        else:
            event.kind = "ignored"

    def send_back(self, event: Event, reason: str) -> Payload:
        reply = super().send_back(event, reason)
        return {"hookSpecificOutput": {"hookEventName": "Stop", **reply}} if event.kind == "finish" else reply


DIALECT = VSCode()
