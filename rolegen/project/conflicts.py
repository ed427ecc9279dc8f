"""The marks that git leaves in a file that it could not merge."""

import re

_HUNK = re.compile(
    r"^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7} [^\n]*(?:\n|\Z)", re.MULTILINE | re.DOTALL
)


def sides(text: str) -> tuple[str, str] | None:
    """The text as each branch would have it; None if it has no conflict."""
    if "\n>>>>>>> " not in text or not _HUNK.search(text):
        return None
    return _HUNK.sub(lambda hunk: hunk[1], text), _HUNK.sub(lambda hunk: hunk[2], text)
