"""Update the relative links of a Markdown text when the text moves to another folder."""

import os
import posixpath
import re
from urllib.parse import unquote

from rolegen.core.workspace import Workspace
from rolegen.prose import commonmark

# A relative link: "[text](docs/a.md)" or "[label]: docs/a.md". Group 1 is the syntax before the path, and group 2 is
# the path without its anchor. Inline code also matches, with no groups, so that a link inside it is skipped.
_LINK = re.compile(r"`[^`]*`(?!\])|(\]\(|^ {0,3}\[[^\]]+\]: +)(?![A-Za-z][\w+.-]*:|[/#<])([^\s)#]+)")


def rebase(text: str, workspace: Workspace, old: str, new: str) -> str:
    """Return `text` with its links made relative to the folder `new` instead of the folder `old`.

    A link is changed only if its target exists. Links in code are not changed.
    """
    if old == new or ("](" not in text and "]: " not in text):
        return text

    def rewrite(link: re.Match[str]) -> str:
        target = _existing_target(link, workspace, old)
        if target is None:
            return link[0]
        path = os.path.relpath(workspace.root / target, workspace.root / new).replace(os.sep, "/")
        trailing_slash = "/" if link[2].endswith("/") else ""
        return link[1] + path + trailing_slash

    lines = text.split("\n")
    for index, line in commonmark.text_lines(lines):
        lines[index] = _LINK.sub(rewrite, line)
    return "\n".join(lines)


def has_relative_links(text: str, workspace: Workspace, folder: str) -> bool:
    """Return whether `text` has a relative link that works from `folder`, and so could break if the text moved."""
    lines = (line for _, line in commonmark.text_lines(text.split("\n")))
    return any(_existing_target(link, workspace, folder) for line in lines for link in _LINK.finditer(line))


def _existing_target(link: re.Match[str], workspace: Workspace, folder: str) -> str | None:
    """Return the path in the workspace that a link in `folder` points to, or None if it does not exist."""
    if not link[1]:
        return None  # The match is inline code.
    target = posixpath.normpath(posixpath.join(folder, link[2]))
    return target if workspace.exists(unquote(target)) else None
