"""Turn the findings' fixes into changes that keep every other byte."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from rolegen.core.files import Change, apply, relative
from rolegen.core.findings import Edit
from rolegen.core.source import MAX_BYTES, Source
from rolegen.core.workspace import Workspace
from rolegen.lint.engine import Outcome
from rolegen.project.root import project_root

_MAX_PASSES = 5


def _edited(source: Source, edits: list[Edit]) -> str:
    """Of two edits that overlap, the later one is made; the other waits for the next pass."""
    starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", source.raw))]
    text, limit = source.raw, len(source.raw) + 1
    for edit in sorted(set(edits), reverse=True):
        start, end = starts[edit.line - 1] + edit.column - 1, starts[edit.end_line - 1] + edit.end_column - 1
        if end < limit:
            text, limit = text[:start] + edit.text.replace("\n", source.newline) + text[end:], start
    return text


def plan_fixes(outcome: Outcome, unsafe: bool) -> list[Change]:
    """Paths are relative to the outcome's folder. A link is followed, but never out of its repository."""
    start = Workspace(outcome.start)
    by_file: dict[str, list[Edit]] = {}
    for finding in outcome.findings:
        if finding.fix and (finding.fix.safe or unsafe):
            seen = Path(os.path.normpath(outcome.start / finding.place.path))
            real, project = start.resolve(str(seen)), project_root(start.at(seen.parent))
            if real.is_relative_to(project.repository_root or project.root):
                by_file.setdefault(relative(real, outcome.start), []).extend([finding.fix.edit, *finding.fix.more])
    changes = []
    for path, edits in sorted(by_file.items()):
        source = start.read(path, MAX_BYTES)
        if (text := _edited(source, edits)) != source.raw:
            changes.append(Change(path, source.encode(source.raw), source.encode(text)))
    return changes


def fix_all(outcome: Outcome, unsafe: bool, lint_again: Callable[[], Outcome]) -> tuple[Outcome, list[str]]:
    """Fix until nothing is left to fix. Returns what lint then says, and the files that each pass changed."""
    fixed = []
    for _ in range(_MAX_PASSES):
        changes = plan_fixes(outcome, unsafe)
        if not changes:
            break
        apply(outcome.start, changes)
        fixed += [change.path for change in changes]
        outcome = lint_again()
    return outcome, fixed
