"""Keep a Markdown text's relative links true when the text moves to another folder."""

import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from rolegen.prose import markdown

_LINK = re.compile(r"`[^`]*`(?!\])|(\]\(|^ {0,3}\[[^\]]+\]: +)(?![A-Za-z][\w+.-]*:|[/#<])([^\s)#]+)")


def rebase(text: str, root: Path, old: str, new: str) -> str:
    """`old` and `new` are folders under `root`. Only a link that leads somewhere from `old` is changed."""
    if old == new or ("](" not in text and "]: " not in text):
        return text

    def moved(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(old, found[2] or ""))
        if not found[1] or not os.path.exists(root / unquote(target)):
            return found[0]
        link = os.path.relpath(root / target, root / new).replace(os.sep, "/")
        return found[1] + link + ("/" if found[2].endswith("/") else "")

    return "\n".join(
        _LINK.sub(moved, line) if kind == "text" else line for _, line, kind in markdown.scan(text.split("\n"))
    )
