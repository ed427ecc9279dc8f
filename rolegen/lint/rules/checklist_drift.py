"""A prompt has a copy of a rule, and a fact in it is no longer the rule's.

The role goes on checking the old rule. A different sentence is no drift: form, order and synonyms are ignored. A
different fact is: a number, a path, a command, a name, a negation, must for may, a point retired or gained.

It is an error only with evidence, which the finding shows. The strongest is git's: the copy once agreed, and a commit
changed the rule. A copy that never agreed is an adaptation, and only a note. Where there is no history to ask, a list
copied word for word but for one fact is an error, and any slighter difference is a note. A stale `embed` is an error.
`--unsafe-fixes` puts the rule's wording in place of a changed point.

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
from rolegen.core.findings import Finding, Place, Related, Severity, clip, plural
from rolegen.core.source import Source
from rolegen.lint.drift.align import Copy, Pair
from rolegen.lint.drift.copies import Copies, copies_in
from rolegen.lint.drift.difference import CLOSE
from rolegen.lint.drift.facts import is_fact
from rolegen.lint.drift.past import Outdated, Past
from rolegen.lint.drift.renamed import Renamed, renamed
from rolegen.lint.finding import finding
from rolegen.lint.highlight import contrast, prompt_place, realign, rule_place
from rolegen.project.history import Commit
from rolegen.project.model import Project
from rolegen.prose.blocks import MARKER
from rolegen.prose.points import Point

ID = rule_ids.CHECKLIST_DRIFT
SEVERITY: Severity = "error"

_MAX_RELATED = 10


def _way_out(role: RoleFile, path: str) -> str:
    how = f"list `{path}` under the role's `rules:`" if role.declared else f"tell the role to open `{path}`"
    return f"delete the copy and {how}, so that it cannot drift again"


def _differs(role: RoleFile, source: Source, pair: Pair, evidence: str, is_certain: bool) -> Finding:
    assert pair.difference
    _, ours, theirs = pair.difference
    message = f"this copy of a rule differs in {pair.difference.what}: {contrast(theirs, ours, f'in {source.path}')}"
    found = finding(role, prompt_place(role.prompt, pair.copy, theirs), message + evidence, _way_out(role, source.path))
    return found._replace(
        severity=None if is_certain else "note",
        related=(Related(rule_place(source, pair.rule, ours), "the rule"),),
        fix=realign(role.prompt, pair),
        subject=theirs[0] if len(theirs) == 1 else "",
    )


def _changed_points(role: RoleFile, copy: Copy, past: Past) -> Iterator[Finding]:
    source = copy.checklist.source
    for pair in copy.drifted:
        assert pair.difference
        commit = past.changed_by(source, pair)
        is_certain = is_fact(pair.difference, pair.rule, pair.copy, is_dated=bool(commit))
        if commit:
            yield _differs(role, source, pair, f"; {commit} changed the rule", is_certain)
        elif past.is_adaptation(role, source, pair):
            yield _differs(role, source, pair, "; the two never agreed", is_certain=False)
        else:
            yield _differs(role, source, pair, "", is_certain and pair.likeness >= CLOSE)


def _lacks(role: RoleFile, copy: Copy, missing: list[Point], commit: Commit | None) -> Finding:
    source = copy.checklist.source
    message = f'this copy of a list in {source.path} lacks {plural(len(missing), "point")}: "{clip(missing[0].text)}"'
    message += f"; the list has grown since the copy was whole, starting with {commit}" if commit else ""
    related = tuple(Related(rule_place(source, point), "not in the copy") for point in missing[:_MAX_RELATED])
    found = finding(role, prompt_place(role.prompt, copy.pairs[0].copy), message, _way_out(role, source.path))
    return found._replace(related=related, severity=None if commit else "note")


def _missing_points(role: RoleFile, copy: Copy, copies: Copies, past: Past) -> Iterator[Finding]:
    left_out = copies.left_out(role.prompt.text, copy)
    if left_out and (gained := past.gained(role, copy, left_out)):
        yield _lacks(role, copy, *gained)
    elif missing := copies.missing(role.prompt.text, copy):
        yield _lacks(role, copy, missing, None)


def _outdated_line(project: Project, outdated: Outdated) -> Finding | None:
    role, copy, was, old, now = outdated
    source = project.guidelines.sources[old.source.path]
    if now is None:
        message = f"this point was a rule in {source.path} until {old.commit} dropped it"
        related = Related(source.place(was.line + 1)._replace(text=""), "it stood here")
        found = finding(role, prompt_place(role.prompt, copy), message, _way_out(role, source.path))
        return found._replace(related=(related,))
    if now.difference and is_fact(now.difference, now.rule, now.copy, is_dated=True):
        return _differs(role, source, now, f"; {old.commit} changed the rule", is_certain=True)
    return None


def _old_name(entry: Renamed) -> Finding:
    role, source = entry.role, entry.source
    first, *repeats = (role.prompt.place_at(offset, entry.old) for offset in entry.offsets[:_MAX_RELATED])
    message = f"`{clip(entry.old)}` is what {source.path} said until {entry.commit} made it `{clip(entry.new)}`"
    rule = source.place(entry.line, source.lines[entry.line - 1].find(entry.new) + 1, len(entry.new))
    related = (Related(rule, "the rule"), *(Related(place, "named here too") for place in repeats))
    return finding(role, first, message, _way_out(role, source.path))._replace(related=related, subject=entry.old)


def _stale_embeds(project: Project) -> Iterator[Finding]:
    generated = {file.name: file for file in project.files if file.source.path in project.stamps}
    for role in project.roles:
        if not role.declared or role.name not in generated:
            continue
        text = generated[role.name].source
        is_escaped = text.path.endswith(".toml") and "'''" not in text.text
        for rule in role.declared.rules:
            if rule.embedded and not is_escaped and not _holds(text.text, rule.embedded):
                message = f"the rules embedded in `{role.name}` are no longer those in {rule.file}"
                related = Related(Place(rule.file), "the rules")
                yield finding(role, rule.place, message, "run `rolegen render`")._replace(related=(related,))


def _holds(text: str, rules: str) -> bool:
    """Whether `rules` stand in `text` whole, with no further point before or after them."""
    before, found, after = text.partition(f"\n\n{rules}\n")
    return bool(found) and before.endswith(":") and not MARKER.match(after.lstrip("\n"))


def check(project: Project) -> Iterator[Finding]:
    copies, past = copies_in(project), Past(project)
    found: list[Finding] = []
    for role in project.roles:
        for copy in copies.current(role.prompt.text):
            yield from _missing_points(role, copy, copies, past)
            found += _changed_points(role, copy, past)
    found += filter(None, (_outdated_line(project, outdated) for outdated in past.outdated()))
    found += map(_old_name, renamed(past))
    # One line may be caught in several ways. The first that is certain speaks.
    speakers: dict[tuple[str, int], Finding] = {}
    for each in sorted(found, key=lambda each: each.severity == "note"):
        speakers.setdefault((each.place.path, each.place.line), each)
    yield from speakers.values()
    yield from _stale_embeds(project)
