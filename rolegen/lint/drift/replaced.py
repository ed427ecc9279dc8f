"""Find the words, names, numbers and commands that a commit replaced in the guidelines, and that a role still has."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from rolegen.clients.base import RoleFile
from rolegen.core.cache import cached
from rolegen.core.findings import Place
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt
from rolegen.lint.drift.changes import Change, guideline_changes
from rolegen.lint.finding import texts_of
from rolegen.project.model import Project, index_of
from rolegen.prose.meaning import MARKS, STOP_WORDS, are_synonyms, spaced, stem
from rolegen.prose.mention_context import FORBIDDEN, OBSOLETE, SAMPLE_REPLY, mention_context
from rolegen.prose.points import as_point, wording
from rolegen.prose.sentences import is_command

# A word, or a name such as `src/app.py`, `db:migrate`, `--locked` or `v1.2.3`.
_WORD = regex(r"(?:--|[@.])?\w+(?:[./:@-]+\w+)*")
_NUMBER = regex(r"\d+(?:\.\d+)?[a-z]{0,3}", re.IGNORECASE)
# What shows that a word is a name, even outside backticks.
_NAME = regex(r"[.:@_]|[a-z][A-Z]|\w-.*-|/.*[/-]|[A-Za-z]{2}\d")
_CODE_SPAN = regex(r"`([^`]+)`")
# A whole path or package name, without `./` and up to its first wildcard. It may be a single word.
_PATH = regex(r"(?<![\w@./:>}*$~-])(?:\.?/)?(?=[\w@.])((?:[\w@.-]+/)*(?:[\w@.-]*\w(?![\w.-]*[*<{]))?)", re.ASCII)
_MAX_LINE = 2000
_MAX_USES = 200
# More words than this in one place are a rewording.
_MAX_REPLACED_WORDS = 3
# The share of a rewritten line that must be unchanged if it has stayed in its place, and if it has moved.
_SAME_IN_PLACE, _SAME_IF_MOVED = 0.4, 0.8
_Use = tuple[RoleFile, Excerpt, int, str]  # A role, one of its texts, an offset in it, and the line there.


class Replaced(NamedTuple):
    """A word that the guidelines have replaced, and one role's lines that still have it."""

    role: RoleFile
    places: list[Place]
    old: str
    new: str
    guideline: Place
    """Where the guidelines have the new word."""
    change: Change
    doubt: str | None
    """Why the role may have the old word on purpose."""


class _Swap(NamedTuple):
    """A word that was replaced in one line of a guideline."""

    old: str
    new: str
    change: Change
    position: int
    """The index of the line in `change.before`."""
    size: int
    """How many words were replaced together. It is 0 for a whole command, or a whole phrase in backticks."""

    @property
    def line(self) -> str:
        return self.change.before.lines[self.position]


def replaced_words(project: Project, base: str = "") -> list[Replaced]:
    """Return each replaced word with the lines of a role that still have it, the longest words first.

    `change.is_branch` is true of those that were replaced since the commit `base`.
    """
    roles, primary = project.roles_under_guidelines, project.guidelines.primary
    groups: dict[tuple[str, object], list[_Swap]] = {}
    moves: dict[tuple[str, str], _Swap] = {}
    for change in guideline_changes(project, base) if roles else ():
        if change.is_branch or change.now.path in primary:
            for swap in _swaps(change):
                groups.setdefault((swap.old, change.is_branch or change.commit), []).append(swap)
            for move in _moves(change):
                moves.setdefault((move.old, move.new), move)
    texts = [(role, text) for role in roles for text in texts_of(role)]
    vocabulary = "\n".join({word for _, text in texts for word in text.text.split()}) if groups or moves else ""
    used = [group for (old, _), group in groups.items() if old.split()[0] in vocabulary]
    found = [each for group in used for each in _still_used(project, group, texts)]
    for move in moves.values():
        if move.old in vocabulary and not project.workspace.has_entry(move.old):
            shown = move if move.new in project.all_files else move._replace(old=f"{move.old}/", new=f"{move.new}/")
            found += _by_role(project, shown, _left_behind(project, move, texts))
    return sorted(found, key=lambda each: -len(each.old))


@cached
def _words(line: str) -> list[str]:
    return _WORD.findall(spaced(as_point(line[:_MAX_LINE], 0).body))


def _code_spans(line: str) -> list[str]:
    """Return the texts in backticks. A line that is a bare command counts as one."""
    return _CODE_SPAN.findall(as_point(line[:_MAX_LINE], 0).text)


@cached
def _swaps(change: Change) -> list[_Swap]:
    found: list[_Swap] = []
    for index, successor in change.successors.items():
        old_line, new_line = change.before.lines[index], change.now.lines[successor]
        found += (_Swap(old, new, change, index, 0) for old, new in _changed_spans(old_line, new_line))
        before, after = _words(old_line), _words(new_line)
        matcher = SequenceMatcher(None, [*map(str.lower, before)], [*map(str.lower, after)], autojunk=False)
        share = matcher.ratio()
        if share < _SAME_IN_PLACE or (share < _SAME_IF_MOVED and not change.is_in_place(index)):
            continue
        for tag, start, end, new_start, new_end in matcher.get_opcodes():
            size = max(end - start, new_end - new_start)
            if tag == "replace" and size <= (_MAX_REPLACED_WORDS if share >= 0.7 else 1):
                new = " ".join(after[new_start:new_end])
                lost = (old for old in before[start:end] if len(_offsets(new_line, old)) < len(_offsets(old_line, old)))
                found += (_Swap(old, new, change, index, size) for old in lost)
    return found


def _changed_spans(old_line: str, new_line: str) -> Iterator[tuple[str, str]]:
    """Yield each command or phrase in backticks that became another, and did not only gain or lose a part at one end.

    A command that is now run through another counts, as `pytest` is in `uv run pytest`.
    """
    before, after = _code_spans(old_line), _code_spans(new_line)
    added = [span for span in after if span not in before and {"…", "..."}.isdisjoint(span.split())]  # Not abridged.
    for old in before if added else ():
        if old in after or "(" in old or not (is_command(old) or (" " in old and not old.replace(" ", "").isalpha())):
            continue
        wrapped = [new for new in added if new.endswith(f" {old}") and "&&" not in new]
        similar = (new for new in get_close_matches(old, added, n=1, cutoff=0.5) if old not in new and new not in old)
        for new in wrapped[:1] or similar:
            lost = [word for word in old.split() if word not in new.split()]
            if not (is_command(old) and len(lost) > 1) and not any(word[0] in "<[{" for word in lost):
                yield old, new


@cached
def _moves(change: Change) -> list[_Swap]:
    """Return the starts of paths that changed while the rest stayed, as `api/src` did in `api/src/x` to `src/x`."""
    found = []
    for index, successor in change.successors.items():
        if "/" not in (line := change.before.lines[index][:_MAX_LINE]):
            continue
        before, after = _PATH.findall(line), _PATH.findall(change.now.lines[successor][:_MAX_LINE])
        added = {path.rstrip("/").rpartition("/")[2]: path for path in after if path not in before}
        for path in before:
            old = path.rstrip("/").split("/")
            is_path = "/" in path and (path.endswith("/") or _NAME.search(path) or f"`{path}" in line)  # Not "and/or".
            if is_path and path not in after and old[-1] in added:
                new = added[old[-1]].rstrip("/").split("/")
                while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
                    del old[-1], new[-1]
                if old != new and ".." not in old + new:
                    found.append(_Swap("/".join(old), "/".join(new), change, index, 1))
    return found


def _exists(project: Project, path: str) -> bool:
    """Return whether the repository has a path, or a manifest names a scoped package."""
    if path.startswith("@"):
        manifests = filter(None, map(project.workspace.try_read, project.paths.named("package.json")))
        return any(f'"{"/".join(path.split("/")[:2])}"' in manifest.text for manifest in manifests)
    return path in project.paths or ("/" in path and bool(project.paths.ending_in(path)))


def _left_behind(project: Project, move: _Swap, texts: list[tuple[RoleFile, Excerpt]]) -> Iterator[_Use]:
    """Yield the paths with the old start that the repository has only with the new one."""
    old, new = move.old, move.new
    parent = new.removesuffix(old) if new.endswith(f"/{old}") else ""
    # A guideline may only have spelled a path out. And stale-reference knows what was deleted, but it takes a
    # folder's name alone to mean one in any place.
    if (old in index_of(tuple(project.history.deleted_files))) != bool(parent):
        return
    for role, text in texts:
        if parent and (_offsets(role.prompt.text, parent) or f"cd {parent[:-1]}" in role.prompt.text):
            continue  # Its paths may start there.
        for offset, line in _lines_with(text.text, old):
            start = offset - next((len(lead) for lead in ("./", "/") if text.text.endswith(lead, 0, offset)), 0)
            written = match[1] if (match := _PATH.match(text.text, start)) else ""
            path = written.rstrip("/")
            if "/" in written and (path == old or (not parent and path.startswith(f"{old}/"))):
                moved = new + path.removeprefix(old)
                is_there = set(project.paths.ending_in(path)) - {moved} if parent else _exists(project, path)
                if not is_there and _exists(project, moved) and not _offsets(line.replace(path, ""), parent or new):
                    yield role, text, offset, line


def _offsets(text: str, word: str) -> list[int]:
    """Return where the text has the word, alone or as whole parts of a path."""
    if word not in text:
        return []
    name = re.escape(word)
    pattern = re.compile(rf"{name}(?<![\w.@-]{name})(?<!\w:{name})(?![\w-]|[.:]\w)", re.ASCII if word.isascii() else 0)
    return [found.start() for found in pattern.finditer(text)]


def _lines_with(text: str, word: str) -> Iterator[tuple[int, str]]:
    """Yield each offset of the word, with its line."""
    for offset in _offsets(text, word)[:_MAX_USES]:
        start = text.rfind("\n", 0, offset) + 1
        yield offset, text[start : start + _MAX_LINE].partition("\n")[0]


def _company(line: str, swap: _Swap) -> set[str]:
    """Return what tells this use of a number, or of a word in code, from others: the words beside it."""
    old, spans = swap.old, _code_spans(line)
    if not swap.size:
        texts = spans or ([line.strip()] if " " in old else [])  # A line of a fence is code too.
        return {"`"} if any(f"{text} ".startswith(f"{old} ") for text in texts) else set()
    if _NUMBER.fullmatch(old):
        is_replaced = old not in wording(swap.new) and any(map(str.isdigit, swap.new))
        reach, phrases = 2, [[word for word in _words(line) if is_replaced and word.lower() not in STOP_WORDS]]
    else:
        reach, phrases = 1, [["`", old] if span == old else _words(span) for span in spans]
    near = (
        each[max(at - reach, 0) : at + reach + 1] for each in phrases for at, word in enumerate(each) if word == old
    )
    return {stem(word.lower()) for words in near for word in words if word != old and not word[0].isdigit()}


def _repeats(first: _Swap, group: list[_Swap]) -> int:
    """Return in how many lines the word was replaced in the same way, even as a part of a longer name."""
    lines = {swap.line for swap in group if swap.new == first.new and swap.size == 1}
    for change in {swap.change for swap in group}:
        removed = (line for index in change.removed if first.old in (line := change.before.lines[index]))
        lines.update(line for line in removed if line.replace(first.old, first.new) in change.now.lines)
    return len(lines)


def _is_given_up(first: _Swap, group: list[_Swap], remaining: int, is_primary: bool) -> bool:
    """Return whether the guidelines have mostly dropped a name, or replaced a word in the same way again and again."""
    old = first.old
    if not first.size or len(old) < 3 or _NUMBER.fullmatch(old) or old.lower() in STOP_WORDS or old[0] == "-":
        return False
    spans = (span for span in _code_spans(first.line) if _offsets(span, old))
    if _NAME.search(old) or any("-" in old or (first.size == 1 and span.startswith(f"{old} ")) for span in spans):
        return remaining < len(group)
    is_wording = old.lower() in MARKS or are_synonyms(stem(old.lower()), stem(first.new.lower()))
    # A linked document may be a record of progress, in which "pending" often becomes "done".
    return is_primary and not is_wording and _repeats(first, group) >= 2 + remaining


def _still_used(project: Project, group: list[_Swap], texts: list[tuple[RoleFile, Excerpt]]) -> Iterator[Replaced]:
    """Yield the uses of a word that one commit or branch replaced.

    A word that was given up is outdated wherever it stands, and any other only in the company that it has lost.
    """
    guidelines, counts, old = project.guidelines, Counter(swap.new for swap in group), group[0].old
    first = max(group, key=lambda swap: (swap.size == 1, counts[swap.new]))
    paths = {*guidelines.primary, *(swap.change.now.path for swap in group)}
    remaining = [line for path in paths for _, line in _lines_with(guidelines.sources[path].text, old)]
    if ("." in old or "/" in old) and project.paths.ending_in(old) and (remaining or _repeats(first, group) < 2):
        return  # A line names another file, but this one is still there.
    in_primary = [swap for swap in group if swap.change.now.path in guidelines.primary]
    is_given_up = _is_given_up(first, group, len(set(remaining)), bool(in_primary))
    company = {word for swap in in_primary for word in _company(swap.line, swap)}
    company.difference_update(*(_company(line, first) for line in remaining))
    uses = (
        (role, text, offset, line)
        for role, text in (texts if is_given_up or company else ())
        for offset, line in _lines_with(text.text, old)
        if is_given_up or len(company & _company(line, first)) >= (2 if len(old) == 1 else 1)
    )
    yield from _by_role(project, first, (use for use in uses if not _offsets(use[-1], first.new)))


def _by_role(project: Project, swap: _Swap, outdated: Iterable[_Use]) -> Iterator[Replaced]:
    """Yield the uses that are older than the change, by role."""
    old, new, change = swap.old, swap.new, swap.change
    uses: dict[RoleFile, dict[Place, str | None]] = {}
    for role, text, offset, line in outdated:
        if change.came_after(project, role, line):
            doubt = mention_context(text.text, offset, offset + len(old)).doubt
            # An example with the old word is as outdated as an instruction.
            is_meant = doubt in (OBSOLETE, FORBIDDEN, SAMPLE_REPLY)
            uses.setdefault(role, {})[text.place_at(offset, old)] = doubt if is_meant else None
    guideline = Excerpt(change.now.text, change.now).place(change.successors[swap.position], new)
    for role, doubts in uses.items():
        certain = [place for place, doubt in doubts.items() if not doubt]
        doubt = None if certain else next(iter(doubts.values()))
        yield Replaced(role, sorted(certain or doubts), old, new, guideline, change, doubt)
