"""What the scripted model does, in terms that are the same for every client."""

import re
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

Request = dict[str, Any]


class Say(NamedTuple):
    text: str


class Write(NamedTuple):
    path: str
    text: str

    def as_patch(self, root: Path) -> str:
        added = "".join(f"+{line}\n" for line in self.text.splitlines())
        return f"*** Begin Patch\n*** Add File: {root / self.path}\n{added}*** End Patch\n"


class Shell(NamedTuple):
    command: str


class Spawn(NamedTuple):
    """Call `role`, and have it play the part named `actor`."""

    role: str
    actor: str
    share_history: bool = False


class Call(NamedTuple):
    """A step in one client's own terms, which its driver puts before or after another."""

    name: str
    arguments: dict[str, Any]


Step = Say | Write | Shell | Spawn | Call


def tag(actor: str) -> str:
    """Put into an agent's task, this tells the model which part a request belongs to."""
    return f"rolegen-part-{actor}-begins"


def texts(value: Any) -> list[str]:
    """Every string in a request."""
    if isinstance(value, dict):
        return texts(list(value.values()))
    if isinstance(value, list):
        return [text for child in value for text in texts(child)]
    return [value] if isinstance(value, str) else []


@dataclass
class Script:
    """`parts` holds each actor's remaining steps. `cues` finds an actor by other words than its tag."""

    parts: dict[str, list[Step]]
    cues: dict[str, str] = field(default_factory=dict)
    requests: dict[str, list[Request]] = field(default_factory=dict)
    last_words: dict[str, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def actor_in(self, task: str) -> str | None:
        """The last tag wins: an agent that shares its caller's history has the caller's tag too."""
        tagged = re.findall(r"rolegen-part-(\w+)-begins", task)
        return tagged[-1] if tagged else next((actor for cue, actor in self.cues.items() if cue in task), None)

    def next_step(self, actor: str | None, request: Request) -> Step:
        """An actor with nothing left to do repeats its last words, as one that is sent back would."""
        if actor is None:
            return Say("Done.")
        self.requests.setdefault(actor, []).append(request)
        steps = self.parts.get(actor)
        step = steps.pop(0) if steps else Say(self.last_words.get(actor, "Done."))
        if isinstance(step, Say):
            self.last_words[actor] = step.text
        return step

    def then(self, actor: str | None, *steps: Step) -> None:
        """Have `actor` take `steps` before whatever else it has left."""
        self.parts.setdefault(actor or "", [])[:0] = steps

    def seen_by(self, actor: str) -> str:
        return "\n".join(texts(self.requests.get(actor, [])))
