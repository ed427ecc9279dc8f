"""For earlier releases: their digest of a text, which ignores formatting and also most punctuation."""

import hashlib
import re

# A horizontal rule, a heading's underline or a table's separator row: `---`, `===` or `|---|---|`.
_RULER = r"[-=*_|: \t]{3,}$"
# The markers of quotes, list items and headings: `>`, `-`, `1.` or `##`.
_MARKERS = r"(?:[ \t]*(?:>|(?:[-*+]|#+|\d+[.)])(?=\s)))+"
_LINE_START = re.compile(rf"^(?:{_RULER}|{_MARKERS})", re.MULTILINE)
_IGNORED_CHARACTERS = b" \t\r\n\"'*_\\,;()|"


def digest(text: str) -> str:
    """Return a SHA-256 that ignores spacing, wrapping, list markers, quotes, emphasis and escapes."""
    without_markers = _LINE_START.sub("", text.replace("\r\n", "\n"))
    return hashlib.sha256(without_markers.encode("utf-8", "replace").translate(None, _IGNORED_CHARACTERS)).hexdigest()
