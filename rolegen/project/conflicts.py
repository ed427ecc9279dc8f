"""Read the conflict markers that git leaves in a file that it could not merge."""

import re

# One conflict, from `<<<<<<<` to `>>>>>>>`. It captures our side and their side, and skips a `|||||||` base.
_HUNK = re.compile(
    r"^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7} [^\n]*(?:\n|\Z)", re.MULTILINE | re.DOTALL
)


def sides(text: str) -> tuple[str, str] | None:
    """Return the text with all conflicts resolved to our side, and to their side. Return None if it has none."""
    if "\n>>>>>>> " not in text or not _HUNK.search(text):
        return None
    return _HUNK.sub(lambda hunk: hunk[1], text), _HUNK.sub(lambda hunk: hunk[2], text)
