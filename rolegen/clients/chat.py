"""The scripted model's side of the chat completions API, which several clients speak."""

import json
import os
from collections.abc import Callable
from typing import Any

from rolegen.clients.script import Call, Request, Say, Script, Step, texts

PATH = "/v1/chat/completions"


def respond(script: Script, request: Request, translate: Callable[[Step], Say | Call]) -> list[dict[str, Any] | str]:
    """`translate` puts an actor's step into the client's own tools."""
    said = [message.get("content") for message in request["messages"] if message["role"] == "user"]
    with script.lock:
        actor = script.actor_in("\n".join(texts(said))) if request.get("tools") else None
        step = translate(script.next_step(actor, request))
    delta: dict[str, Any] = {"role": "assistant"}
    if isinstance(step, Say):
        delta["content"], reason = step.text, "stop"
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{os.urandom(8).hex()}", "type": "function", "function": function}
        delta["tool_calls"], reason = [call], "tool_calls"
    chunk = {"id": os.urandom(8).hex(), "object": "chat.completion.chunk", "created": 0, "model": request.get("model")}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage},
        "[DONE]",
    ]


def has_tool(request: Request, name: str) -> bool:
    return any(
        (tool.get("function") or tool.get("custom") or {}).get("name") == name for tool in request.get("tools") or ()
    )
