"""Keep a Markdown text's relative links true when the text moves to another folder."""

import os
import posixpath
import re
from urllib.parse import unquote

from rolegen.core.workspace import Workspace
from rolegen.prose import markdown

_LINK = re.compile(r"`[^`]*`(?!\])|(\]\(|^ {0,3}\[[^\]]+\]: +)(?![A-Za-z][\w+.-]*:|[/#<])([^\s)#]+)")


def rebase(text: str, workspace: Workspace, old: str, new: str) -> str:
    """`old` and `new` are folders of the workspace. Only a link that leads somewhere from `old` is changed."""
    if old == new or ("](" not in text and "]: " not in text):
        return text

    def moved(found: re.Match[str]) -> str:
        target = _target(found, workspace, old)
        if target is None:
            return found[0]
        link = os.path.relpath(workspace.root / target, workspace.root / new).replace(os.sep, "/")
        return found[1] + link + ("/" if found[2].endswith("/") else "")

    return "\n".join(
        _LINK.sub(moved, line) if kind == "text" else line for _, line, kind in markdown.scan(text.split("\n"))
    )


def has_relative_links(text: str, workspace: Workspace, folder: str) -> bool:
    """Whether `text` has a link that leads somewhere from `folder`, and so would break if the text moved."""
    lines = (line for _, line, kind in markdown.scan(text.split("\n")) if kind == "text")
    return any(_target(found, workspace, folder) for line in lines for found in _LINK.finditer(line))


def _target(found: re.Match[str], workspace: Workspace, folder: str) -> str | None:
    if not found[1]:
        return None  # a code span
    target = posixpath.normpath(posixpath.join(folder, found[2]))
    return target if workspace.exists(unquote(target)) else None
