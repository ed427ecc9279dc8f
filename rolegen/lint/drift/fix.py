"""Build the fix for a copied point that differs from its guideline."""

import re

from rolegen.core.findings import Edit, Fix
from rolegen.core.source import Excerpt
from rolegen.lint.drift.align import Pair
from rolegen.lint.finding import POINT_PREFIX_LENGTH

# A backslash or three quotes, which would have to be escaped in a TOML string.
_SPECIAL_IN_TOML = re.compile(r"\\|'''|\"\"\"")


def replace_with_guideline(prompt: Excerpt, pair: Pair) -> Fix | None:
    """Return an unsafe fix that replaces the copy's text with the guideline's.

    Return None if the file stores the prompt with escapes, if the new text would need them, if the copy has a comment,
    or if the two points have different forms, such as a list item and a table row.
    """
    copy, guideline = pair.copy, pair.guideline
    first, last = prompt.place(copy.line), prompt.place(copy.last)
    is_stored_verbatim = (
        first.text.strip() == prompt.lines[copy.line].strip() and last.text.strip() == prompt.lines[copy.last].strip()
    )
    needs_escaping = prompt.source.path.endswith(".toml") and _SPECIAL_IN_TOML.search(guideline.body)
    start = first.text.find(copy.body[:POINT_PREFIX_LENGTH])
    has_comment = any("<!--" in line for line in prompt.lines[copy.line : copy.last + 1])
    if not is_stored_verbatim or has_comment or needs_escaping or copy.form != guideline.form or start < 0:
        return None
    return Fix(Edit(first.line, start + 1, last.line, len(last.text.rstrip()) + 1, guideline.body), safe=False)
