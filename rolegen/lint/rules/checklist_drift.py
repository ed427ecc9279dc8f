"""A role still says what a guideline said before it was changed.

A guideline is a statement in one of the project's instruction files, such as `AGENTS.md`. The rule finds two things.
`rolegen factcheck` finds statements that are worded differently.

**A copied line or list that differs from its guideline.** Formatting, order and synonyms are ignored.

- It is an error if git shows that the copy once matched, and that a later commit changed only a number, a limit, a
  negation or an obligation in the guideline.
- It is a warning if that commit changed a command or a path, or added or removed a list item.
- With no such commit, the rest of the list must be copied word for word. Another number or limit is then a warning.
  A missing item, or another negation, obligation, program or path, is a note.
- It is a note in a sample, such as a `markdown` code block.
- It is an error if guidelines that a spec includes with `embed` have changed since the last `rolegen render`.

**A word, name, number or command that a commit replaced in the guidelines, and that a role still has.** With
`--since` it is a warning if the branch replaced it. Otherwise it is a note, unless the role has copied a whole command
of several words. It is also a note if the role forbids the word or calls it obsolete. A number, or a common word in
code, counts only beside the words that it had in the guideline. A new start of a path, or a new scope, counts for
every path or package that the repository has only in the new form.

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
from rolegen.core.findings import Edit, Finding, Fix, Place, Related, Severity, clip, plural
from rolegen.core.regex import regex
from rolegen.core.source import Excerpt, Source
from rolegen.lint.drift.changes import Change, guideline_changes
from rolegen.lint.drift.copies import Copy, OutdatedLine, Pair, copies_in, has_gained, outdated_lines
from rolegen.lint.drift.replaced import Replaced, replaced_words
from rolegen.lint.finding import POINT_PREFIX_LENGTH, contrast, finding, guideline_place, prompt_place
from rolegen.lint.repeats import rank
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole
from rolegen.prose.blocks import MARKER
from rolegen.prose.mention_context import mention_context

ID = rule_ids.CHECKLIST_DRIFT
SEVERITY: Severity = "error"

_MAX_RELATED = 10
# A backslash or three quotes, which would have to be escaped in a TOML string.
_SPECIAL_IN_TOML = regex(r"\\|'''|\"\"\"")


def _hint(role: RoleFile, path: str) -> str:
    how = (
        f"list `{path}` under the role's `rules:`" if isinstance(role, SpecRole) else f"tell the role to open `{path}`"
    )
    return f"delete the copy and {how}, so that it always reads the current version"


def _fix(prompt: Excerpt, pair: Pair) -> Fix | None:
    """Return the fix that writes the guideline's text over the copy, unless escapes or a comment are in the way."""
    guideline, copy = pair
    first, last = prompt.place(copy.line), prompt.place(copy.last)
    lines = prompt.lines[copy.line : copy.last + 1]
    is_verbatim = first.text.strip() == lines[0].strip() and last.text.strip() == lines[-1].strip()
    needs_escaping = prompt.source.path.endswith(".toml") and _SPECIAL_IN_TOML.search(guideline.body)
    start = first.text.find(copy.body[:POINT_PREFIX_LENGTH])
    if not is_verbatim or "<!--" in "".join(lines) or needs_escaping or copy.form != guideline.form or start < 0:
        return None
    return Fix(Edit(first.line, start + 1, last.line, len(last.text.rstrip()) + 1, guideline.body), safe=False)


def _difference_finding(role: RoleFile, source: Source, pair: Pair, evidence: str, severity: Severity) -> Finding:
    """Return the finding for a point that differs from its guideline. `evidence` is appended to the message."""
    difference = pair.difference
    assert difference
    quoted = contrast(difference.copy, difference.original, f"in {source.path}")
    message = f"this copy of a guideline differs in {difference.description}: {quoted}{evidence}"
    found = finding(role, prompt_place(role.prompt, pair.copy, difference.copy), message, _hint(role, source.path))
    offset = role.prompt.line_start(pair.copy.line)
    is_sample = mention_context(role.prompt.text, offset, offset).language in ("md", "markdown")
    return found._replace(
        severity="note" if is_sample else severity,
        related=(Related(guideline_place(source, pair.guideline, difference.original), "the guideline"),),
        fix=_fix(role.prompt, pair),
        subject=difference.copy[0] if len(difference.copy) == 1 else "",
    )


def _changed_points(role: RoleFile, copy: Copy) -> Iterator[Finding]:
    """Yield the points of a copied list in which one fact differs. With no history, anything else is a rewording."""
    for pair in copy.pairs if copy.is_literal else ():
        difference, ours, theirs = pair.difference, pair.copy.meaning.key, pair.guideline.meaning.key
        if not difference or not difference.is_only_change or difference.is_wording:
            continue
        has_other_arguments = "command" in (pair.copy.form, pair.guideline.form) and ours[1:] != theirs[1:]
        if difference.kind != "code" or (len(ours) == len(theirs) and not has_other_arguments):
            yield _difference_finding(
                role, copy.checklist.source, pair, "", "warning" if difference.is_numeric else "note"
            )


def _missing_points(project: Project, changes: list[Change], role: RoleFile, copy: Copy) -> Iterator[Finding]:
    """Yield a warning for the points that a list gained after it was copied, or a note for what a full copy lacks."""
    source, first = copy.checklist.source, copy.pairs[0].copy
    changes = [change for change in changes if change.now.path == source.path]
    omitted = copy.omitted(role.prompt.text) if changes or copy.is_full else []
    change = next((change for change in changes if omitted and has_gained(change, copy, omitted)), None)
    is_late = change and change.came_after(project, role, role.prompt.lines[first.line])
    if omitted and (is_late or copy.is_full):
        count = plural(len(omitted), "item")
        message = f'this copy of a list in {source.path} is missing {count}: "{clip(omitted[0].text)}"'
        message += f"; the list was extended after it was copied, {change.when}" if change and is_late else ""
        related = tuple(Related(guideline_place(source, point), "not in the copy") for point in omitted[:_MAX_RELATED])
        found = finding(role, prompt_place(role.prompt, first), message, _hint(role, source.path))
        yield found._replace(related=related, severity="warning" if is_late else "note")


def _outdated_line_finding(line: OutdatedLine) -> Finding:
    role, change, source = line.role, line.change, line.change.now
    if line.current and (difference := line.current.difference):
        severity: Severity = "warning" if difference.kind == "code" else SEVERITY
        if difference.is_wording:
            severity = "warning" if change.is_branch else "note"
        return _difference_finding(role, source, line.current, f"; the guideline changed {change.when}", severity)
    message = f"this is a copy of a guideline that was removed from {source.path} {change.when}"
    was_here = Related(source.place(line.old.guideline.line + 1)._replace(text=""), "the guideline was here")
    found = finding(role, prompt_place(role.prompt, line.old.copy), message, _hint(role, source.path))
    return found._replace(related=(was_here,), severity="warning")


def _replaced_finding(entry: Replaced, place: Place) -> Finding:
    path = entry.guideline.path
    message = f"{path} replaced `{clip(entry.old)}` with `{clip(entry.new)}` {entry.change.when}"
    is_firm = entry.change.is_branch or " " in entry.old  # A command of several words is a copy, not a coincidence.
    hint = f"{entry.doubt}; otherwise " if entry.doubt else ""
    return finding(entry.role, place, message, f"{hint}update the role too, or tell it to open `{path}`")._replace(
        severity="warning" if is_firm and not entry.doubt else "note",
        related=(Related(entry.guideline, "the guideline"),),
        subject=entry.old,
    )


def _stale_embeds(project: Project) -> Iterator[Finding]:
    """Yield a finding for each `embed` in a spec whose current text is not in the role's generated file."""
    generated = {file.name: file for file in project.files if file.source.path in project.stamps}
    for role in project.spec_roles:
        if role.name not in generated:
            continue
        rendered = generated[role.name].source
        if rendered.path.endswith(".toml") and "'''" not in rendered.text and "\\" in rendered.text:
            continue  # the prompt is stored with escapes, so the file's text cannot be compared
        for guideline in role.rules:
            if guideline.embedded and not _embeds_exactly(rendered.text, guideline.embedded):
                message = f"the guidelines embedded in `{role.name}` no longer match {guideline.file}"
                related = Related(Place(guideline.file), "the guidelines")
                yield finding(role, guideline.place, message, "run `rolegen render`")._replace(related=(related,))


def _embeds_exactly(text: str, embedded: str) -> bool:
    """Return whether `text` contains all of `embedded`, with no further list item directly before or after it."""
    before, found, after = text.partition(f"\n\n{embedded}\n")
    return bool(found) and before.endswith(":") and not MARKER.match(after.lstrip("\n"))


def check(project: Project) -> Iterator[Finding]:
    yield from _stale_embeds(project)
    if not (project.guidelines.sources and project.roles_under_guidelines):
        return
    changes = guideline_changes(project, project.history.base)
    in_lines = list(map(_outdated_line_finding, outdated_lines(project, changes)))
    for role in project.roles_under_guidelines:
        for copy in copies_in(project).current(role.prompt.text):
            in_lines += _changed_points(role, copy)
            yield from _missing_points(project, changes, role, copy)
    for entry in replaced_words(project, project.history.base):
        in_lines += (_replaced_finding(entry, place) for place in entry.places)
    by_line: dict[tuple[str, int], Finding] = {}  # A line gets the first of its most severe findings.
    for found in sorted(in_lines, key=rank, reverse=True):
        by_line.setdefault(found.place[:2], found)
    for found in by_line.values():
        # A fix copies the guideline's text into the role.
        is_private = found.fix and not all(project.workspace.is_public(place.path) for place, _ in found.related)
        yield found._replace(fix=None) if is_private else found
