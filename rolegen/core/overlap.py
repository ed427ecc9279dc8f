"""Whether two globs can name the same file."""

import re

from rolegen.core.cache import cached
from rolegen.runtime.kernel import globs

_RUNS = ("*", "**", "**/")


def overlap(first: str, second: str) -> bool:
    starts = sorted((globs.literal_start(first), globs.literal_start(second)), key=len)
    if not starts[1].startswith(starts[0]):
        return False
    return any(_meet(a, b) for a in _spellings(first) for b in _spellings(second))


@cached
def _spellings(glob: str) -> list[list[str]]:
    choices = globs.expand(glob)
    if "*" not in glob and "?" not in glob and "." not in glob.rpartition("/")[2]:
        choices += [f"{choice}/**" for choice in choices]
    return [globs.tokens(choice) for choice in choices]


def _steps(parts: list[str], index: int) -> list[tuple[str, int]]:
    """What the glob can consume at `index`, and where that leaves it. A negative index is inside `**/`."""
    if index < 0:
        return [("**", index), ("/", -index)]
    if index == len(parts):
        return []
    part = parts[index]
    if part == "**/":
        return [("", index + 1), ("", -index - 1)]
    if part in _RUNS:
        return [("", index + 1), (part, index)]
    return [(part, index + 1)]


def _is_literal(token: str) -> bool:
    return len(token) == 1 and token not in "*?"


def _agree(a: str, b: str) -> bool:
    """Whether one character can match both tokens. Two wildcards are taken to agree."""
    if _is_literal(a):
        return re.fullmatch(globs.token_regex(b), a) is not None
    if _is_literal(b):
        return re.fullmatch(globs.token_regex(a), b) is not None
    return True


def _meet(first: list[str], second: list[str]) -> bool:
    seen, todo = {(0, 0)}, [(0, 0)]
    while todo:
        i, j = todo.pop()
        if (i, j) == (len(first), len(second)):
            return True
        left, right = _steps(first, i), _steps(second, j)
        moves = {(to, j) for part, to in left if not part} | {(i, to) for part, to in right if not part}
        moves |= {(x, y) for a, x in left for b, y in right if a and b and _agree(a, b)}
        todo += moves - seen
        seen |= moves
    return False
