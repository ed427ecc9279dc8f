"""What a text says, apart from all that a formatter may change in it."""

from __future__ import annotations

import hashlib
import re

_RULER = r"[-=*_|: \t]{3,}$"
_MARKS = r"(?:[ \t]*(?:>|(?:[-*+]|#+|\d+[.)])(?=\s)))+"
_LINE_START = re.compile(rf"^(?:{_RULER}|{_MARKS})", re.MULTILINE)
_FORM = b" \t\r\n\"'*_\\,;()|"


def digest(text: str) -> str:
    """Spacing, wrapping, list marks, quotes, emphasis and escapes do not count."""
    bare = _LINE_START.sub("", text.replace("\r\n", "\n"))
    return hashlib.sha256(bare.encode("utf-8", "replace").translate(None, _FORM)).hexdigest()
