"""Find commands and names that a guideline has replaced, and that a prompt still uses.

For example, AGENTS.md changed `npm run migrate` to `npm run db:migrate`, and a prompt has the old command.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.source import Source
from rolegen.lint.drift.guideline_history import GuidelineHistory
from rolegen.lint.drift.lines import as_point, line_index
from rolegen.project.history import Commit
from rolegen.prose.sentences import is_command, is_path

_CODE_SPAN = re.compile(r"`([^`]+)`")
_PLACEHOLDER = re.compile(r" (?:<[\w -]+>|\[[\w -]+\])")
_PLAIN_WORDS = re.compile(r"[A-Za-z ]+")
# The share of words that a line must have in common with its rewritten version.
_REWRITTEN_LINE_SHARE = 0.55
# The share of characters that a name must have in common with its replacement.
_MIN_NAME_SIMILARITY = 0.6
_MIN_NAME_LENGTH = 6


class Renamed(NamedTuple):
    """One role's use of a name that a guideline has replaced."""

    role: RoleFile
    offsets: list[int]
    """Where the role's prompt uses the old name."""
    old: str
    new: str
    source: Source
    """The guideline file."""
    line: int
    """The line of `source` that has the new name, counted from 1."""
    commit: Commit
    """The commit that replaced the name."""


def renamed(history: GuidelineHistory) -> Iterator[Renamed]:
    """Yield an entry for each role that had a name before a guideline replaced it, and still has only the old one."""
    roles = history.project.roles_under_guidelines
    all_prompts = "\n".join(role.prompt.text for role in roles)
    tried: set[str] = set()
    for version, index in history.removed_lines:
        old_line, source = version.source.lines[index], history.guidelines[version.source.path]
        for old in _code_spans(old_line):
            if old in tried:
                continue
            tried.add(old)
            if not _is_distinctive_name(old) or old not in all_prompts or _occurrences(source.text, old):
                continue
            replacement = _replacement(version.source, source, old_line, old)
            if replacement is None:
                continue
            new, line = replacement
            for role in roles:
                offsets = _occurrences(role.prompt.text, old)
                has_only_old = offsets and new not in role.prompt.text
                if has_only_old and history.provenance.said_before(role, old, version.commit):
                    yield Renamed(role, offsets, old, new, source, line, version.commit)


@cached
def _code_spans(line: str) -> list[str]:
    """Return the texts in backticks. A line that is a bare command counts as one."""
    return _CODE_SPAN.findall(as_point(line, 0).text)


def _occurrences(text: str, name: str) -> list[int]:
    """Return the offsets at which `name` is a whole code span, or the command on a line."""
    if name not in text:
        return []
    pattern = rf"(?:`|^[ \t$]*)({re.escape(name)})(?=`|[ \t]*(?:$|[#>&|;]))"
    return [match.start(1) for match in re.finditer(pattern, text, re.MULTILINE)]


def _is_distinctive_name(name: str) -> bool:
    """Return whether a name is a command or an identifier, rather than plain words or a path.

    Paths are left to stale-reference, which checks whether they still exist. A call is usually a sample of code.
    """
    if len(name) < _MIN_NAME_LENGTH or "(" in name:
        return False
    return is_command(name) or not (_PLAIN_WORDS.fullmatch(name) or is_path(name, quoted=True))


def _is_same_thing(old: str, new: str) -> bool:
    """Return whether `new` is `old` after a `cd`, with more options, with other placeholders, or in a path."""
    old, new = _PLACEHOLDER.sub("", old), _PLACEHOLDER.sub("", new)
    is_after_cd = old == new.rpartition("&& ")[2] or new == old.rpartition("&& ")[2]
    return is_after_cd or new.startswith(f"{old} -") or old in new.split("/")


def _is_another_command(old: str, new: str) -> bool:
    """Return whether `old` is a command, and `new` lacks more than one of its words."""
    return is_command(old) and len(set(old.split()) - set(new.split())) > 1


def _replacement(old_source: Source, source: Source, old_line: str, old: str) -> tuple[str, int] | None:
    """Return the name that replaced `old` in the rewritten line, with the number of that line."""
    for _, index in line_index(source).similar_to(old_line, _REWRITTEN_LINE_SHARE):
        added = [span for span in _code_spans(source.lines[index]) if span not in old_source.text]
        for new in get_close_matches(old, added, n=1, cutoff=_MIN_NAME_SIMILARITY):
            if _is_same_thing(old, new):
                return None
            if not _is_another_command(old, new):
                return new, index + 1
    return None
