"""Split a verdict, a reply or a hand-off into the lines under each `Label:`."""

from __future__ import annotations

import re
from collections.abc import Mapping

# A label of one or two words, and the rest of its line: `checked: a.py` or `**Next step:** none`.
LABEL = re.compile(r"[*#\s]*([^\W\d_]+(?: [^\W\d_]+)?)[*\s]*:(?:\*+(?!\S*[/.]))?\s*(.*)")
# The marker of a list item: `- `, `* ` or `1. `.
ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")


def split_by_label(
    text: str, names: Mapping[str, tuple[str, ...]], pattern: re.Pattern[str] = LABEL, end_at_any_label: bool = False
) -> dict[str, list[str]]:
    """Return the non-empty lines under each label. The lines before the first label have the key "".

    `names` maps each key of the result to the lower-case spellings of its label. With `end_at_any_label`, any other
    label also ends a section, unless it is in a list item.
    """
    name_of = {spelling: name for name, spellings in names.items() for spelling in spellings}
    sections: dict[str, list[str]] = {"": []}
    current = sections[""]
    for line in text.lstrip("\ufeff").splitlines():
        label = pattern.match(line)
        if label and label[1].lower() in name_of:
            current = sections.setdefault(name_of[label[1].lower()], [])
            line = label[2]
        elif label and end_at_any_label and not ITEM.match(line):
            current = []  # this section is discarded
        if line.strip() and not line.startswith("```"):
            current.append(line)
    return sections
