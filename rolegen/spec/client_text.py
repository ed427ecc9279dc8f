"""The parts of a prompt that are only for some clients. A comment on a line of its own starts and ends each part:

<!-- rolegen: only codex -->      the lines below are for Codex alone
<!-- rolegen: except codex -->    they are for every other client
<!-- rolegen: all -->             they are for all clients again
"""

from collections.abc import Iterable

from rolegen.core.findings import clip, refusal, suggest
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt
from rolegen.spec.targets import TARGETS

_SWITCH = regex(r"\s*<!--\s*rolegen:\s*(?!ignore\b|begin\b|end\s*-->)(\w+)([\w\s,]*)-->\s*")
ALL = frozenset(TARGETS)
END = "<!-- rolegen: all -->"


def has_client_text(text: str) -> bool:
    return "rolegen:" in text and any(map(_SWITCH.fullmatch, text.split("\n")))


def switch_to(clients: Iterable[str], word: str) -> str:
    """Return the comment that starts a part. `word` is `only` or `except`."""
    return f"<!-- rolegen: {word} {', '.join(name for name in TARGETS if name in clients)} -->"


def clients_by_line(prompt: Excerpt) -> list[frozenset[str]]:
    """Return the clients that get each line. No client gets a comment that switches. Raises `Refusal` for a bad one."""
    found: list[frozenset[str]] = []
    clients, opened = ALL, 0
    for index, line in enumerate(prompt.lines):
        switch = _SWITCH.fullmatch(line) if "rolegen:" in line else None
        found.append(frozenset() if switch else clients)
        if not switch:
            continue
        word, names = switch[1], switch[2].replace(",", " ").split()
        if word not in ("only", "except", "all") or bool(names) == (word == "all"):
            hint = "write `only CLIENT`, `except CLIENT` or `all` after `rolegen:`"
            raise refusal(f"`{clip(line)}` is not a comment that rolegen knows", hint, prompt.place(index))
        for name in names:
            if name not in ALL:
                raise refusal(f"`{clip(name)}` is not a client", suggest(name, TARGETS), prompt.place(index, name))
        clients, opened = frozenset(names) if word == "only" else ALL.difference(names), index
    if clients != ALL:
        raise refusal("this part of the prompt is never closed", f"end it with `{END}`", prompt.place(opened))
    return found


def prompts_by_client(prompt: Excerpt, clients: Iterable[str]) -> dict[str, Excerpt]:
    """Return the prompt that each client gets. Clients that get the same lines share one object."""
    if not has_client_text(prompt.text):
        return dict.fromkeys(clients, prompt)
    readers = clients_by_line(prompt)
    by_indexes: dict[tuple[int, ...], Excerpt] = {}
    prompts = {}
    for client in clients:
        indexes = [index for index, names in enumerate(readers) if client in names]
        with_text = [position for position, index in enumerate(indexes) if prompt.lines[index].strip()]
        if not with_text:
            hint = f"add a part for it, or leave `{client}` out of the role's `targets`"
            raise refusal(f"no part of this prompt is for `{client}`", hint, prompt.place())
        indexes = indexes[with_text[0] : with_text[-1] + 1]
        prompts[client] = by_indexes.setdefault(tuple(indexes), prompt.only_lines(indexes))
    return prompts
