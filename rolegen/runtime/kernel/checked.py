"""From the entries of a verdict's `checked:` list, as agents write them, to the project's paths."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import globs, paths
from .digests import Digests
from .git import git_paths

_LINK = re.compile(r"\[([^\]]*)\]\(<?([^)>]+)>?\)")
_POSITION = re.compile(r"(?:#|::|:L?\d|(?<=\w):[A-Za-z_]\w*(?:\(\))?$|(?<=\w)\((?:L|lines? )?\d).*")
_WRAPPING = "`\"'()[]<>«»“”@:,; "
_PATH_LIKE = re.compile(r"\S*/\S*(?:\*\S*|\.[A-Za-z]\w*|/)|[\w.-]{2,}\.[a-z]\w{0,4}")
_MAX_ENTRY = 1000


class Checked(NamedTuple):
    """`unclear` are the entries that look like a path, and name nothing that the project has or had."""

    paths: list[str]
    unclear: list[str]


def read(tree: Digests, entries: Iterable[str], verdict: str = "") -> Checked:
    """Entries may carry remarks, links and line numbers. A link starts from the folder of the file `verdict`."""
    found: list[str] = []
    absent: dict[str, str] = {}
    for entry in entries:
        entry = entry[:_MAX_ENTRY].replace("\0", "")
        links = [os.path.join(os.path.dirname(verdict), target) for _, target in _LINK.findall(entry)]
        text = _LINK.sub(r"\1 \2", entry)
        named = [path for link in links for path in _present(tree, link, is_first=True)]
        spans = re.findall(r"`([^`]+)`|\"([^\"]+)\"", text)
        for word in (text, re.split(r" [(—–-]|: ", text)[0], *(code or quoted for code, quoted in spans)):
            named += _present(tree, word, is_first=not spans or word != text)
        words = [] if named and " " in named[0] else text.split()
        for position, word in enumerate(words):
            present = _present(tree, word, is_first=not position)
            named += present
            if not position and not links:
                absent.update(dict.fromkeys(_missing(tree, word, present), entry))
        found += named
    deleted = _deleted(tree.root, list(absent))
    unclear = [entry for path, entry in absent.items() if path not in deleted]
    kept = [path for path in dict.fromkeys([*found, *absent]) if not tree.is_record(path)]
    return Checked(kept, list(dict.fromkeys(unclear)))


def _spellings(word: str) -> Iterator[str]:
    """As written, and then with less and less around it."""
    yield word
    word = re.sub(r"\\([_*\[\]])", r"\1", word).replace("\\", "/")
    if bold := re.fullmatch(r"\*\*([^*]+)\*\*\W*", word):
        word = bold[1]
    yield word.strip("`")
    bare = _POSITION.sub("", word.strip(_WRAPPING)).rstrip(".").strip(_WRAPPING)
    yield bare


def _choices(name: str) -> list[str]:
    try:
        return globs.expand(name)
    except ValueError:
        return [name]


def _inside(tree: Digests, name: str) -> str | None:
    """A path that is absolute may reach the project through a link."""
    full = os.path.abspath(os.path.join(tree.root, name))
    path = paths.within(full, tree.root)
    return paths.within(os.path.realpath(full), tree.root) if path is None else path


def _present(tree: Digests, word: str, is_first: bool) -> list[str]:
    """A bare word in a remark, such as "tests", does not name the folder."""
    spellings = list(_spellings(word))
    for spelling in filter(None, spellings):
        found = []
        for name in _choices(spelling):
            path = _inside(tree, name)
            if path is not None and _exists(tree, path, may_be_folder=is_first or "/" in name):
                found += _with_target(tree, path or ".")
        if found:
            return found
    bare = spellings[-1]
    namesakes = [file for file in tree.listed if file.endswith(f"/{bare}")] if "." in bare else []
    return namesakes if len(namesakes) == 1 else []


def _exists(tree: Digests, path: str, may_be_folder: bool) -> bool:
    full = os.path.join(tree.root, path)
    if os.path.isdir(full):
        return may_be_folder
    if os.path.lexists(full):
        return True
    return (
        "*" in path and " " not in path and bool(_PATH_LIKE.fullmatch(path.lstrip("*") or "/") and tree.listing(path))
    )


def _with_target(tree: Digests, path: str) -> list[str]:
    """Through a link, it is also the file at the other end that was seen."""
    real = paths.within(os.path.realpath(os.path.join(tree.root, path)), tree.root)
    return [path, real] if real and real != path else [path]


def _missing(tree: Digests, word: str, present: list[str]) -> list[str]:
    *_, bare = _spellings(word)
    if "://" in word or (present and "{" not in bare):
        return []
    named = (_inside(tree, name) for name in _choices(bare) if _PATH_LIKE.fullmatch(name))
    return [path for path in named if path and not os.path.lexists(os.path.join(tree.root, path))]


def _deleted(root: str, absent: list[str]) -> set[str]:
    """Those that git has known."""
    if not absent:
        return set()
    wanted = [f":(literal){path}" for path in absent]
    known = git_paths(root, "log", "-z", "--format=", "--name-only", "--relative", "-n", "200", "--", *wanted) or []
    return {path for path in absent if any(f"{file}/".startswith(f"{path}/") for file in known)}
