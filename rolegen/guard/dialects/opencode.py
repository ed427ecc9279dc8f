"""The dialect of OpenCode. The payloads come from rolegen's own plugin, which uses the format in `base`."""

from __future__ import annotations

from .base import Dialect, files_in_patch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..event import Event
    from .base import Payload


class OpenCode(Dialect):
    client = "opencode"
    shell_tools = ("bash",)
    reply_key = "reply"

    def read_tool_call(self, event: Event, arguments: Payload) -> None:
        super().read_tool_call(event, {**arguments, "path": arguments.get("filePath")})
        if "patchText" in arguments:
            event.kind, event.targets = "edit", files_in_patch(str(arguments["patchText"]))

    def deny(self, reason: str) -> Payload:
        return {"reason": f"rolegen: {reason}"}

    def brief(self, payload: Payload, text: str) -> Payload:
        return {"brief": f"rolegen: {text}"}


DIALECT = OpenCode()
