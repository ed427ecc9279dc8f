"""Decide whether two globs can match the same path.

Each glob is treated as a state machine, in which a state is an index into the glob's tokens. The globs overlap if both
machines can reach their last state by consuming the same characters.
"""

import re

from rolegen.core.cache import cached
from rolegen.guard.kernel import globs


def overlap(first: str, second: str) -> bool:
    """Return whether some path matches both globs, as `a-b.md` matches both `a-*.md` and `*-b.md`."""
    shorter, longer = sorted((globs.literal_start(first), globs.literal_start(second)), key=len)
    if not longer.startswith(shorter):
        return False
    return any(_have_common_match(a, b) for a in _alternatives(first) for b in _alternatives(second))


@cached
def _alternatives(glob: str) -> list[list[str]]:
    """Return the tokens of each `{a,b}` alternative. A name that may be a folder also gives `name/**`."""
    choices = globs.expand(glob)
    may_be_folder = "*" not in glob and "?" not in glob and "." not in glob.rpartition("/")[2]
    if may_be_folder:
        choices += [f"{choice}/**" for choice in choices]
    return [globs.tokens(choice) for choice in choices]


def _transitions(tokens: list[str], state: int) -> list[tuple[str, int]]:
    """Return the moves from `state`: a token that the next character must match, and the state after it.

    An empty token consumes no character. The state `-n` is inside a `**/`, and goes to the state `n` after a slash.
    """
    if state < 0:
        return [("**", state), ("/", -state)]
    if state == len(tokens):
        return []
    token, next_state = tokens[state], state + 1
    if token == "**/":
        return [("", next_state), ("", -next_state)]
    if token in ("*", "**"):
        return [("", next_state), (token, state)]
    return [(token, next_state)]


def _is_literal(token: str) -> bool:
    return len(token) == 1 and token not in "*?"


def _match_same_char(a: str, b: str) -> bool:
    """Return whether one character can match both tokens. This is assumed if both are wildcards or `[sets]`."""
    if _is_literal(a):
        return re.fullmatch(globs.token_regex(b), a) is not None
    if _is_literal(b):
        return re.fullmatch(globs.token_regex(a), b) is not None
    return True


def _have_common_match(first: list[str], second: list[str]) -> bool:
    """Return whether some path matches both lists of tokens, by searching the pairs of their states."""
    seen = {(0, 0)}
    pending = [(0, 0)]
    while pending:
        first_state, second_state = pending.pop()
        if first_state == len(first) and second_state == len(second):
            return True
        first_moves, second_moves = _transitions(first, first_state), _transitions(second, second_state)
        # Either one glob moves without consuming a character, or both consume the same character.
        reached = {(state, second_state) for token, state in first_moves if not token}
        reached |= {(first_state, state) for token, state in second_moves if not token}
        for first_token, first_next in first_moves:
            for second_token, second_next in second_moves:
                if first_token and second_token and _match_same_char(first_token, second_token):
                    reached.add((first_next, second_next))
        pending += reached - seen
        seen |= reached
    return False
