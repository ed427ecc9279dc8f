"""Match paths against globs. The spec, the linter and the guard all use this one implementation."""

from __future__ import annotations

import re

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from collections.abc import Sequence

MAX_ALTERNATIVES = 256
_PATTERNS: dict[tuple[str, bool], re.Pattern[str]] = {}
_TOKEN = r"(?s)(?<![^/])\*\*/|\*+|\?|\[[!^]?[^\]/]+\]|."


def expand(glob: str) -> list[str]:
    """Expand braces: `*.{ts,js}` gives `*.ts` and `*.js`. Raises `ValueError` if there are too many results."""
    done: list[str] = []
    todo = [glob]
    while todo:
        current = todo.pop()
        group = re.search(r"\{([^{}]*,[^{}]*)\}", current) if "{" in current else None
        if group is None:
            done.append(current)
            continue
        head, tail = current[: group.start()], current[group.end() :]
        todo += [head + choice + tail for choice in reversed(group[1].split(","))]
        if len(todo) + len(done) > MAX_ALTERNATIVES:
            raise ValueError(f"it has more than {MAX_ALTERNATIVES} alternatives")
    return done


def tokens(glob: str) -> list[str]:
    """Split a glob without braces into `**/`, `**`, `*`, `?`, `[set]` and single characters. `***` becomes `**`."""
    return ["**" if token.startswith("***") else token for token in re.findall(_TOKEN, glob)]


def literal_start(glob: str) -> str:
    """Return the text before the first wildcard: `docs/task-*.md` gives `docs/task-`."""
    return glob.partition("*")[0].partition("?")[0].partition("[")[0].partition("{")[0]


def prefix(glob: str) -> str:
    """Return the folders before the first wildcard: `docs/task-*.md` gives `docs`. With no wildcard, return `glob`."""
    start = literal_start(glob)
    return glob if start == glob else start.rpartition("/")[0]


def token_regex(token: str) -> str:
    """Return the regular expression for one item of `tokens`."""
    if token[0] == "[" and len(token) > 1:
        negated = token[1] in "!^" and len(token) > 3
        members = re.escape(token[2:-1] if negated else token[1:-1]).replace("\\-", "-")
        # A folder such as `[id]` is common in web projects, so the brackets also match themselves.
        return f"(?:[{'^/' if negated else ''}{members}]|{re.escape(token)})"
    return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)


def regex(glob: str) -> str:
    """Return the regular expression for a glob. One with no `*` or `?` also matches everything under it."""
    choices = ("".join(map(token_regex, tokens(choice))) for choice in expand(glob))
    return f"(?:{'|'.join(choices)})" + ("" if "*" in glob or "?" in glob else "(?:/.*)?")


def matches(glob: str, path: str, ignore_case: bool = False) -> bool:
    start = literal_start(glob)
    if not (path.lower().startswith(start.lower()) if ignore_case else path.startswith(start)):
        return False
    if not ignore_case and glob == f"{start}**":
        return True  # the most common zone, such as `src/**`: avoid compiling a pattern on every edit
    if (glob, ignore_case) not in _PATTERNS:
        _PATTERNS[glob, ignore_case] = re.compile(regex(glob), re.DOTALL | (re.IGNORECASE if ignore_case else 0))
    return _PATTERNS[glob, ignore_case].fullmatch(path) is not None


def covers(globs: Sequence[str], path: str, ignore_case: bool = False) -> bool:
    """Return whether one of the globs matches `path`, and none that starts with `!` does."""
    if any(glob[0] == "!" and matches(glob[1:], path, ignore_case) for glob in globs):
        return False
    return any(glob[0] != "!" and matches(glob, path, ignore_case) for glob in globs)


def fill(glob: str, name: str) -> str:
    """Return a path that `glob` matches, with `name` for its last `*`: `docs/*.md` and `a` give `docs/a.md`."""
    parts = tokens(expand(glob)[0])
    stars = [index for index, part in enumerate(parts) if part in ("*", "**")]
    path = ""
    for index, part in enumerate(parts):
        if stars and index == stars[-1]:
            path += name + (".md" if index == len(parts) - 1 else "")
        elif part in ("*", "**", "?"):
            path += "x"
        elif part[0] == "[" and len(part) > 1:
            candidates = part[1:-1] + "x0_"  # the last three are for a negated set
            path += next((char for char in candidates if re.match(token_regex(part), char)), part)
        elif part != "**/":
            path += part
    return path
