"""What a glob in a zone means. The spec, the linter and the guard all ask here."""

from __future__ import annotations

import re

MAX_ALTERNATIVES = 256
_TOKEN = r"(?s)(?<![^/])\*\*/|\*+|\?|\[[!^]?[^\]/]+\]|."


def expand(glob: str) -> list[str]:
    """Spell out `{a,b}` alternatives."""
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
    """A glob without braces as `**/`, `**`, `*`, `?`, `[set]` and single characters."""
    return [token if token == "**/" or token[0] != "*" else token[:2] for token in re.findall(_TOKEN, glob)]


def literal_start(glob: str) -> str:
    """The text before the first wildcard."""
    return glob[: min((glob.index(char) for char in "*?[{" if char in glob), default=len(glob))]


def prefix(glob: str) -> str:
    """The leading folders of `glob` that hold no wildcard; all of it, if it has none."""
    start = literal_start(glob)
    return glob if start == glob else start.rpartition("/")[0]


def token_regex(token: str) -> str:
    if token[0] == "[" and len(token) > 1:
        negated = token[1] in "!^" and len(token) > 3
        members = re.escape(token[1 + negated : -1]).replace("\\-", "-")
        # A folder such as `[id]` is common in web projects, so the brackets also match themselves.
        return f"(?:[{'^/' if negated else ''}{members}]|{re.escape(token)})"
    return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)


def regex(glob: str) -> str:
    """A name with no `*` or `?` also covers what is under it, as a folder."""
    choices = ("".join(map(token_regex, tokens(choice))) for choice in expand(glob))
    return f"(?:{'|'.join(choices)})" + ("" if "*" in glob or "?" in glob else "(?:/.*)?")


def matches(glob: str, path: str, fold: bool = False) -> bool:
    start = literal_start(glob)
    if not (path.lower().startswith(start.lower()) if fold else path.startswith(start)):
        return False
    if not fold and glob == f"{start}**":
        return True  # the commonest zone needs no pattern, which would have to be compiled on every edit
    return re.fullmatch(regex(glob), path, re.DOTALL | (re.IGNORECASE if fold else 0)) is not None


def covers(globs: list[str] | tuple[str, ...], path: str, fold: bool = False) -> bool:
    """Whether some glob takes `path` in and no `!` glob takes it out."""
    if any(glob[0] == "!" and matches(glob[1:], path, fold) for glob in globs):
        return False
    return any(glob[0] != "!" and matches(glob, path, fold) for glob in globs)


def fill(glob: str, name: str) -> str:
    """A path that `glob` matches, with `name` in place of its last `*`."""
    parts = tokens(expand(glob)[0])
    stars = [index for index, part in enumerate(parts) if part in ("*", "**")]
    path = ""
    for index, part in enumerate(parts):
        if stars and index == stars[-1]:
            path += name + (".md" if index == len(parts) - 1 else "")
        elif part in ("*", "**", "?"):
            path += "x"
        elif part[0] == "[" and len(part) > 1:
            path += next((char for char in part[1:-1] + "x0_" if re.match(token_regex(part), char)), part)
        elif part != "**/":
            path += part
    return path
