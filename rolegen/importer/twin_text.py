"""Write the prompts of a role's twins as one text, in which the lines that they share stand once."""

import difflib
from collections.abc import Collection, Iterator
from itertools import groupby

from rolegen.core.source import Excerpt
from rolegen.spec.client_text import ALL, END, clients_by_line, switch_to

# A line, and the clients that get it.
Line = tuple[str, frozenset[str]]


def lines_of(prompt: Excerpt) -> list[Line]:
    """Return the lines of a spec's prompt, without the comments that switch between clients."""
    return [line for line in zip(prompt.lines, clients_by_line(prompt), strict=True) if line[1]]


def with_twin(lines: list[Line], client: str, prompt: str) -> list[Line]:
    """Return the lines, changed so that `client` gets exactly `prompt`. No other client's text changes."""
    new, merged = prompt.split("\n"), []
    old_end = new_end = 0
    for old_start, new_start, size in _shared_runs([text for text, _ in lines], new):
        merged += [(text, clients - {client}) for text, clients in lines[old_end:old_start]]
        merged += [(text, frozenset({client})) for text in new[new_end:new_start]]
        old_end, new_end = old_start + size, new_start + size
        merged += [(text, clients | {client}) for text, clients in lines[old_start:old_end]]
    return [line for line in merged if line[1]]


def _shared_runs(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    """Yield the runs that both have, then an empty one at their ends. A lone blank line or ruler is no run."""
    if old == new:
        yield 0, 0, len(old)
    else:
        for run in difflib.SequenceMatcher(lambda line: not line.strip(), old, new).get_matching_blocks():
            is_at_edge = (run.a, run.b) == (0, 0) or (run.a + run.size, run.b + run.size) == (len(old), len(new))
            if run.size and (is_at_edge or any(map(str.isalnum, "".join(old[run.a : run.a + run.size])))):
                yield run.a, run.b, run.size
    yield len(old), len(new), 0


def as_text(lines: list[Line], targets: Collection[str]) -> str:
    """Return the lines as a prompt. A part that a client outside `targets` would get is written with `except`."""
    written = []
    for clients, run in groupby(lines, key=lambda line: line[1]):
        if clients <= set(targets) and clients != ALL:
            written.append(switch_to(clients, "only"))
        elif clients != ALL:
            written.append(switch_to(ALL - clients, "except"))
        elif written:
            written.append(END)
        written += [text for text, _ in run]
    return "\n".join(written if lines[-1][1] == ALL else [*written, END])
