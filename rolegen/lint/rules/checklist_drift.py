"""A list in a prompt is a copy of one in the rules, and no longer agrees with it.

The role goes on checking the old rule. Lists, tables and command blocks are aligned with no need for
markers. Form is ignored: bullets, order, emphasis, wrapping, labels, articles, common synonyms, "three" for 3.

It reports a changed number, unit, command, path, negation, must or may, or word; a copy of two thirds or
more that lacks the rest; a point that git shows was since changed or dropped; and a stale `embed`.
A summary of the rules in other words is held only to their numbers.
Synonyms come from a word list, so a rare one reads as a swapped word. `--unsafe-fixes` puts the rule's
wording in place of a changed point.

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
from rolegen.core.findings import Finding, Place, Related, Severity, clip, plural
from rolegen.lint.drift.align import Copy
from rolegen.lint.drift.copies import Retired, copies_in
from rolegen.lint.finding import finding
from rolegen.lint.highlight import contrast, prompt_place, realign, rule_place
from rolegen.project.model import Project
from rolegen.prose.blocks import MARKER

ID = "checklist-drift"
SEVERITY: Severity = "error"


def _way_out(role: RoleFile, path: str) -> str:
    how = f"list `{path}` under the role's `rules:`" if role.declared else f"tell the role to open `{path}`"
    return f"delete the copy and {how}, so that it cannot drift again"


def _changed(role: RoleFile, copy: Copy, retired: dict[int, Retired]) -> Iterator[Finding]:
    source = copy.checklist.source
    for pair in copy.drifted:
        assert pair.difference
        what, ours, theirs = pair.difference
        message = f"this copy of a rule differs in {what}: {contrast(theirs, ours, f'in {source.path}')}"
        if past := retired.pop(pair.copy.line, None):
            message += f"; {_culprit(past)} changed the rule"
        found = finding(role, prompt_place(role.prompt, pair.copy, theirs), message, _way_out(role, source.path))
        related = Related(rule_place(source, pair.rule, ours), "the rule")
        yield found._replace(related=(related,), fix=realign(role.prompt, pair))


def _culprit(past: Retired) -> str:
    return f"commit {past.commit}" if past.commit else "the working tree"


def _stale_embeds(project: Project) -> Iterator[Finding]:
    generated = {file.name: file for file in project.files if file.source.path in project.stamps}
    for role in project.roles:
        for rule in role.declared.rules if role.declared and role.name in generated else ():
            text = generated[role.name].source
            is_escaped = text.path.endswith(".toml") and "'''" not in text.text
            if rule.embedded and not is_escaped and not _holds(text.text, rule.embedded):
                message = f"the rules embedded in `{role.name}` are no longer those in {rule.file}"
                related = Related(Place(rule.file), "the rules")
                yield finding(role, rule.place, message, "run `rolegen render`")._replace(related=(related,))


def _holds(text: str, rules: str) -> bool:
    """Whether `rules` stand in `text` whole, with no further point before or after them."""
    before, found, after = text.partition(f"\n\n{rules}\n")
    return bool(found) and before.endswith(":") and not MARKER.match(after.lstrip("\n"))


def check(project: Project) -> Iterator[Finding]:
    copies = copies_in(project)
    for role in project.roles:
        retired = {past.pair.copy.line: past for past in copies.retired(role.prompt)}
        for copy in copies.current(role.prompt.text):
            yield from _changed(role, copy, retired)
            source = copy.checklist.source
            if missing := copies.missing(role.prompt.text, copy):
                message = f"this copy of a list in {source.path} lacks {plural(len(missing), 'point')}"
                message += f': "{clip(missing[0].text)}"'
                related = tuple(Related(rule_place(source, point), "not in the copy") for point in missing[:10])
                place = prompt_place(role.prompt, copy.pairs[0].copy)
                yield finding(role, place, message, _way_out(role, source.path))._replace(related=related)
        for past in retired.values():
            path = past.source.path
            message = f"this point was a rule in {path} until {_culprit(past)} changed or dropped it"
            now = project.guidelines.sources.get(path)
            related = (Related(now.place(past.pair.rule.line + 1)._replace(text=""), "it stood here"),) if now else ()
            yield finding(role, prompt_place(role.prompt, past.pair.copy), message, _way_out(role, path))._replace(
                related=related
            )
    yield from _stale_embeds(project)
