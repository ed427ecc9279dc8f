"""Split a verdict, a reply or a hand-off into the lines under each `Label:`."""

from __future__ import annotations

import re
from collections.abc import Mapping

LABEL = re.compile(r"[*#\s]*([^\W\d_]+(?: [^\W\d_]+)?)[*\s]*:[*\s]*(.*)")
ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")


def labelled(
    text: str, names: Mapping[str, tuple[str, ...]], pattern: re.Pattern[str] = LABEL, others_end: bool = False
) -> dict[str, list[str]]:
    """The non-empty lines under each of `names`, in any of its spellings. What comes before the first is under "".

    With `others_end`, a label that is not among `names` ends a section too, unless it is a list item.
    """
    name_of = {spelling: name for name, spellings in names.items() for spelling in spellings}
    found: dict[str, list[str]] = {"": []}
    current = found[""]
    for line in text.lstrip("\ufeff").splitlines():
        label = pattern.match(line)
        if label and label[1].lower() in name_of:
            current, line = found.setdefault(name_of[label[1].lower()], []), label[2]
        elif label and others_end and not ITEM.match(line):
            current = []
        if line.strip() and not line.startswith("```"):
            current.append(line)
    return found
