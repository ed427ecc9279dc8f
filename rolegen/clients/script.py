"""The script that a fake model follows when a real client is tested. It is the same for every client.

An *actor* is one agent in such a test, identified by a name such as `main`. A script lists the steps of each actor,
and a client's driver turns each step into a response of the model.
"""

import json
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

# The JSON body of a request from the client to the model.
Request = dict[str, Any]


class Say(NamedTuple):
    """A step that replies with text, which ends the actor's turn."""

    text: str


class Write(NamedTuple):
    """A step that writes a file with the client's editing tool. `path` is relative to the project's root."""

    path: str
    text: str

    def as_patch(self, root: Path) -> str:
        """Return the input for an `apply_patch` tool that creates the file."""
        added = "".join(f"+{line}\n" for line in self.text.splitlines())
        return f"*** Begin Patch\n*** Add File: {root / self.path}\n{added}*** End Patch\n"


class Shell(NamedTuple):
    """A step that runs a shell command."""

    command: str


class Spawn(NamedTuple):
    """A step that calls a role."""

    role: str
    actor: str
    """The actor whose steps the role then follows."""
    share_history: bool = False
    """Whether the role gets its caller's history, on a client that has this option."""


class Call(NamedTuple):
    """A step that calls one of a client's own tools by name. Drivers translate the other steps into these."""

    name: str
    arguments: dict[str, Any]


Step = Say | Write | Shell | Spawn | Call


def tag(actor: str) -> str:
    """Return the marker to put in an agent's task, so that its requests can be matched to `actor`."""
    return f"rolegen-part-{actor}-begins"


def texts(value: Any) -> list[str]:
    """Return every string in a JSON value, at any depth, except the keys."""
    if isinstance(value, dict):
        return texts(list(value.values()))
    if isinstance(value, list):
        return [text for child in value for text in texts(child)]
    return [value] if isinstance(value, str) else []


def tool_names(value: Any, is_tool: bool = False) -> set[str]:
    """Return the names of the tools defined anywhere in a request to a model.

    For example, `{"tools": [{"function": {"name": "Edit"}}]}` gives `{"Edit"}`. `is_tool` is for the recursion: it
    says that `value` is directly under a key for tools.
    """
    if isinstance(value, list):
        return {name for item in value for name in tool_names(item, is_tool)}
    if not isinstance(value, dict):
        return set()
    names = {str(value["name"])} if is_tool and "name" in value else set()
    for key, child in value.items():
        names |= tool_names(child, key in ("tools", "function", "functionDeclarations"))
    return names


@dataclass
class Script:
    """The steps that the fake model has still to take, and the requests that it has received."""

    parts: dict[str, list[Step]]
    """The remaining steps of each actor."""
    actors_by_phrase: dict[str, str] = field(default_factory=dict)
    """For a task that has no `tag`: maps a phrase in the task to the actor."""
    requests: dict[str, list[Request]] = field(default_factory=dict)
    """The requests received so far, by actor."""
    last_replies: dict[str, str] = field(default_factory=dict)
    """The text of each actor's latest `Say` step."""
    lock: threading.Lock = field(default_factory=threading.Lock)
    """Drivers acquire this while they use the script, because requests can arrive in parallel."""

    def find_actor(self, task: str) -> str | None:
        """Return the actor that a task belongs to, or None.

        The last tag is used, because an agent that shares its caller's history also has the caller's tag.
        """
        if tagged := re.findall(r"rolegen-part-(\w+)-begins", task):
            return str(tagged[-1])
        return next((actor for phrase, actor in self.actors_by_phrase.items() if phrase in task), None)

    def next_step(self, actor: str | None, request: Request) -> Step:
        """Record the request, then remove and return the actor's next step.

        An actor with no more steps repeats its last reply. That happens when a hook tells it to continue.
        """
        if actor is None:
            return Say("Done.")
        self.requests.setdefault(actor, []).append(request)
        steps = self.parts.get(actor)
        step = steps.pop(0) if steps else Say(self.last_replies.get(actor, "Done."))
        if isinstance(step, Say):
            self.last_replies[actor] = step.text
        return step

    def insert_next(self, actor: str | None, *steps: Step) -> None:
        """Insert `steps` before the actor's remaining steps."""
        self.parts.setdefault(actor or "", [])[:0] = steps

    def seen_by(self, actor: str) -> str:
        """Return all the text that the client sent to the model for this actor."""
        return "\n".join(texts(self.requests.get(actor, [])))


# The scripted model's responses in the chat completions API, which several clients use.

CHAT_PATH = "/v1/chat/completions"


def chat_response(
    script: Script, request: Request, translate: Callable[[Step], Say | Call]
) -> list[dict[str, Any] | str]:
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


def chat_has_tool(request: Request, name: str) -> bool:
    """Return whether the request offers the model a tool with this name."""
    definitions = (tool.get("function") or tool.get("custom") or {} for tool in request.get("tools") or ())
    return any(definition.get("name") == name for definition in definitions)
