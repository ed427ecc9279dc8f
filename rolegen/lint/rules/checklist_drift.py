"""A prompt contains a copy of a guideline, and the copy no longer matches it.

A guideline is a statement in one of the project's instruction files, such as `AGENTS.md`. When it changes, a role that
has a copy of it keeps following the old version.

Formatting, order and synonyms are ignored. The rule reports a line in which one thing differs: a number, a limit, a
negation, "may" for "must", a command, a path or a word. It also reports an item that was added to a copied list, or
removed from it. It does not compare lines that are worded differently; `rolegen factcheck` does.

The severity depends on the evidence, which the finding shows:

- It is an error if git shows that the copy once matched, and that a later commit changed only a number, a limit, a
  negation or an obligation in the guideline.
- It is a warning if that commit replaced a command, a path or a name, or added or removed a list item.
- With no such commit, it is a warning if a list was copied word for word except for a number or a limit.
- Any other difference is a note, and so is one in a sample, such as a `markdown` code block.
- It is an error if guidelines that a spec includes with `embed` have changed since the last `rolegen render`.

`--fix --unsafe-fixes` replaces a changed item with the guideline's text.

### Bad

`AGENTS.md`

    ## Done
    - The linter reports nothing.
    - Each new flag is in the manual.
    - A request takes under 300 ms.

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    tools: Read
    ---
    - The linter reports nothing.
    - Each new flag is in the manual.
    - A request takes under 900 ms.

### Good

`AGENTS.md`

    ## Done
    - The linter reports nothing.
    - Each new flag is in the manual.
    - A request takes under 300 ms.

`.claude/agents/verifier.md`

    ---
    name: verifier
    description: Use when work is claimed done.
    tools: Read
    ---
    Open `AGENTS.md` and check each point under "Done".
"""

from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import SEVERITIES, Finding, Place, Related, Severity, clip, plural
from rolegen.core.source import Source
from rolegen.lint.drift.align import Copy, Pair
from rolegen.lint.drift.copies import Copies, copies_in
from rolegen.lint.drift.fix import replace_with_guideline
from rolegen.lint.drift.guideline_history import GuidelineHistory, OutdatedLine
from rolegen.lint.drift.renamed import Renamed, renamed
from rolegen.lint.finding import contrast, finding, guideline_place, prompt_place
from rolegen.project.history import Commit
from rolegen.project.model import Project
from rolegen.prose.blocks import MARKER
from rolegen.prose.mention_context import mention_context
from rolegen.prose.points import Point

ID = rule_ids.CHECKLIST_DRIFT
SEVERITY: Severity = "error"

_MAX_RELATED = 10
# The differences that may be only a rewording, even if git shows that the guideline changed.
_SEVERITY_AFTER_CHANGE: dict[str, Severity] = {"word": "note", "condition": "note", "code": "warning"}


def _hint(role: RoleFile, path: str) -> str:
    how = f"list `{path}` under the role's `rules:`" if role.declared else f"tell the role to open `{path}`"
    return f"delete the copy and {how}, so that it always reads the current version"


def _is_in_sample(role: RoleFile, point: Point) -> bool:
    offset = role.prompt.line_start(point.line)
    return mention_context(role.prompt.text, offset, offset).language in ("md", "markdown")


def _difference_finding(role: RoleFile, source: Source, pair: Pair, evidence: str, severity: Severity) -> Finding:
    """Return the finding for a point that differs from its guideline. `evidence` is appended to the message."""
    difference = pair.difference
    assert difference
    quoted = contrast(difference.copy, difference.original, f"in {source.path}")
    message = f"this copy of a guideline differs in {difference.description}: {quoted}{evidence}"
    found = finding(role, prompt_place(role.prompt, pair.copy, difference.copy), message, _hint(role, source.path))
    return found._replace(
        severity="note" if _is_in_sample(role, pair.copy) else severity,
        related=(Related(guideline_place(source, pair.guideline, difference.original), "the guideline"),),
        fix=replace_with_guideline(role.prompt, pair),
        subject=difference.copy[0] if len(difference.copy) == 1 else "",
    )


def _changed_points(role: RoleFile, copy: Copy) -> Iterator[Finding]:
    """Yield a finding for each point of a copied list that differs from the current guideline."""
    is_word_for_word = copy.unchanged_count >= 2 and copy.is_literal
    for pair in copy.drifted:
        assert pair.difference
        severity: Severity = "warning" if is_word_for_word and pair.difference.is_numeric else "note"
        yield _difference_finding(role, copy.checklist.source, pair, "", severity)


def _omission_finding(role: RoleFile, copy: Copy, omitted: list[Point], commit: Commit | None) -> Finding:
    """Return the finding for points that a copy lacks. Without a `commit` that added them, it is only a note."""
    source = copy.checklist.source
    count = plural(len(omitted), "item")
    message = f'this copy of a list in {source.path} is missing {count}: "{clip(omitted[0].text)}"'
    if commit:
        message += f"; the list was extended after it was copied, starting with {commit}"
    related = tuple(Related(guideline_place(source, point), "not in the copy") for point in omitted[:_MAX_RELATED])
    found = finding(role, prompt_place(role.prompt, copy.pairs[0].copy), message, _hint(role, source.path))
    # A table or a block of commands is for looking things up, and a role may need only a part of it.
    return found._replace(related=related, severity="warning" if commit and omitted[0].form == "item" else "note")


def _missing_points(role: RoleFile, copy: Copy, copies: Copies, history: GuidelineHistory) -> Iterator[Finding]:
    """Yield a finding if a copy lacks points that were added later, or has most of its list but not all."""
    omitted = copies.omitted(role.prompt.text, copy)
    if omitted and (commit := history.added_after_copy(role, copy, omitted)):
        yield _omission_finding(role, copy, omitted, commit)
    elif omitted := copies.omitted_from_full_copy(role.prompt.text, copy):
        yield _omission_finding(role, copy, omitted, None)


def _outdated_line_finding(project: Project, outdated: OutdatedLine) -> Finding:
    """Return the finding for a line whose guideline was removed or changed."""
    role, pair, commit = outdated.role, outdated.current, outdated.old_version.commit
    source = project.guidelines.sources[outdated.old_version.source.path]
    if pair is None:
        message = f"this is a copy of a guideline that was removed from {source.path} in {commit}"
        old_place = source.place(outdated.old_guideline.line + 1)._replace(text="")
        found = finding(role, prompt_place(role.prompt, outdated.copy), message, _hint(role, source.path))
        return found._replace(related=(Related(old_place, "the guideline was here"),), severity="warning")
    assert pair.difference
    severity = _SEVERITY_AFTER_CHANGE.get(pair.difference.kind, SEVERITY) if pair.difference.is_only_change else "note"
    return _difference_finding(role, source, pair, f"; the guideline changed in {commit}", severity)


def _old_name_finding(entry: Renamed) -> Finding:
    role, source = entry.role, entry.source
    first, *repeats = (role.prompt.place_at(offset, entry.old) for offset in entry.offsets[:_MAX_RELATED])
    message = f"{source.path} replaced `{clip(entry.old)}` with `{clip(entry.new)}` in {entry.commit}"
    column = source.lines[entry.line - 1].find(entry.new) + 1
    guideline = Related(source.place(entry.line, column, len(entry.new)), "the guideline")
    related = (guideline, *(Related(place, "also used here") for place in repeats))
    contexts = (mention_context(role.prompt.text, offset, offset + len(entry.old)) for offset in entry.offsets)
    severity: Severity = "note" if all(context.doubt for context in contexts) else "warning"
    found = finding(role, first, message, _hint(role, source.path))
    return found._replace(related=related, subject=entry.old, severity=severity)


def _stale_embeds(project: Project) -> Iterator[Finding]:
    """Yield a finding for each `embed` in a spec whose current text is not in the role's generated file."""
    generated = {file.name: file for file in project.files if file.source.path in project.stamps}
    for role in project.roles:
        if not role.declared or role.name not in generated:
            continue
        rendered = generated[role.name].source
        if rendered.path.endswith(".toml") and "'''" not in rendered.text and "\\" in rendered.text:
            continue  # the prompt is stored with escapes, so the file's text cannot be compared
        for guideline in role.declared.rules:
            if guideline.embedded and not _embeds_exactly(rendered.text, guideline.embedded):
                message = f"the guidelines embedded in `{role.name}` no longer match {guideline.file}"
                related = Related(Place(guideline.file), "the guidelines")
                yield finding(role, guideline.place, message, "run `rolegen render`")._replace(related=(related,))


def _embeds_exactly(text: str, embedded: str) -> bool:
    """Return whether `text` contains all of `embedded`, with no further list item directly before or after it."""
    before, found, after = text.partition(f"\n\n{embedded}\n")
    return bool(found) and before.endswith(":") and not MARKER.match(after.lstrip("\n"))


def _one_per_line(findings: list[Finding]) -> list[Finding]:
    """Return the first finding on each line, preferring the most severe. Several checks can report one line."""
    by_line: dict[tuple[str, int], Finding] = {}
    for found in sorted(findings, key=lambda found: -SEVERITIES.index(found.severity or SEVERITY)):
        by_line.setdefault((found.place.path, found.place.line), found)
    return list(by_line.values())


def check(project: Project) -> Iterator[Finding]:
    yield from _stale_embeds(project)
    if not project.roles_under_guidelines:
        return
    copies, history = copies_in(project), GuidelineHistory(project)
    copies_by_role = {role: copies.current(role.prompt.text) for role in project.roles_under_guidelines}
    line_findings = [_outdated_line_finding(project, outdated) for outdated in history.outdated_lines()]
    for role, found in copies_by_role.items():
        for copy in found:
            yield from _missing_points(role, copy, copies, history)
            line_findings += _changed_points(role, copy)
    line_findings += map(_old_name_finding, renamed(history))
    for each in _one_per_line(line_findings):
        # A fix copies the guideline's text into the role.
        is_private = each.fix and not all(project.workspace.is_public(place.path) for place, _ in each.related)
        yield each._replace(fix=None) if is_private else each
