"""The scripted model's responses in the chat completions API, which several clients use."""

import json
import os
from collections.abc import Callable
from typing import Any

from rolegen.clients.script import Call, Request, Say, Script, Step, texts

PATH = "/v1/chat/completions"


def respond(script: Script, request: Request, translate: Callable[[Step], Say | Call]) -> list[dict[str, Any] | str]:
    """Return the events that answer a request. `translate` turns a step into a call of the client's own tools."""
    user_messages = [message.get("content") for message in request["messages"] if message["role"] == "user"]
    with script.lock:
        # A request that offers no tools does not come from an agent, and must not use up a step.
        actor = script.find_actor("\n".join(texts(user_messages))) if request.get("tools") else None
        step = translate(script.next_step(actor, request))
    delta: dict[str, Any] = {"role": "assistant"}
    if isinstance(step, Say):
        delta["content"] = step.text
        finish_reason = "stop"
    else:
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{os.urandom(8).hex()}", "type": "function", "function": function}
        delta["tool_calls"] = [call]
        finish_reason = "tool_calls"
    chunk = {"id": os.urandom(8).hex(), "object": "chat.completion.chunk", "created": 0, "model": request.get("model")}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}], "usage": usage},
        "[DONE]",
    ]


def has_tool(request: Request, name: str) -> bool:
    """Return whether the request offers the model a tool with this name."""
    definitions = (tool.get("function") or tool.get("custom") or {} for tool in request.get("tools") or ())
    return any(definition.get("name") == name for definition in definitions)
