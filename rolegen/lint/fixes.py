"""Apply the findings' fixes. Every byte outside the edited ranges stays as it is."""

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

_MAX_ROUNDS = 5


def _edited_text(source: Source, edits: list[Edit]) -> str:
    """Return the file's text with the edits made.

    If two edits overlap or touch, only the one that starts later is made. The next round of fixes makes the other.
    """
    line_starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", source.raw))]
    text = source.raw
    edited_from = len(text) + 1
    for edit in sorted(set(edits), reverse=True):  # from the end, so that the earlier offsets stay valid
        start = line_starts[edit.line - 1] + edit.column - 1
        end = line_starts[edit.end_line - 1] + edit.end_column - 1
        if end < edited_from:
            text = text[:start] + edit.text.replace("\n", source.newline) + text[end:]
            edited_from = start
    return text


def plan_fixes(outcome: Outcome, unsafe: bool) -> list[Change]:
    """Return the changes that the fixes would make, with paths relative to `outcome.start`.

    A fix in a linked file changes the link's target. It is skipped if the target is outside the repository.
    """
    start = Workspace(outcome.start)
    edits_by_file: dict[str, list[Edit]] = {}
    for finding in outcome.findings:
        if finding.fix and (finding.fix.safe or unsafe):
            reported = Path(os.path.normpath(outcome.start / finding.place.path))
            target = start.resolve(str(reported))
            project = project_root(start.at(reported.parent))
            if target.is_relative_to(project.repository_root or project.root):
                path = relative(target, outcome.start)
                edits_by_file.setdefault(path, []).extend([finding.fix.edit, *finding.fix.more])
    changes = []
    for path, edits in sorted(edits_by_file.items()):
        source = start.read(path, MAX_BYTES)
        text = _edited_text(source, edits)
        if text != source.raw:
            changes.append(Change(path, source.encode(source.raw), source.encode(text)))
    return changes


def fix_all(outcome: Outcome, unsafe: bool, lint_again: Callable[[], Outcome]) -> tuple[Outcome, list[str]]:
    """Apply the fixes and lint again, until nothing is left to fix or `_MAX_ROUNDS` is reached.

    Return the last outcome and the changed files. A file is listed once for each round that changed it.
    """
    fixed = []
    for _ in range(_MAX_ROUNDS):
        changes = plan_fixes(outcome, unsafe)
        if not changes:
            break
        apply(outcome.start, changes)
        fixed += [change.path for change in changes]
        outcome = lint_again()
    return outcome, fixed
