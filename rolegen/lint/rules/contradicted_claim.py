"""A model judged that a statement in a role contradicts the guidelines or the code.

These findings come from `rolegen factcheck`, which stores them in `.rolegen/factcheck/`. Lint calls no model. It
reports a stored finding for as long as its quote is in the role and its evidence holds.

The quote and the evidence are checked, but the judgement is the model's. If it is wrong, dismiss it with
`rolegen factcheck --dismiss ID --reason TEXT`. If the model offered a replacement, `--fix --unsafe-fixes` writes it.

### Bad

`AGENTS.md`

    We deploy to Fly.

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a deploy has failed.
    ---
    Read the logs on Heroku.

`.rolegen/factcheck/role-triage.jsonl`

    {"version":1,"role":"triage","quote":"on Heroku","why":"It is Fly.","evidence":{"path":"AGENTS.md","quote":"Fly"}}

### Good

`AGENTS.md`

    We deploy to Fly.

`.claude/agents/triage.md`

    ---
    name: triage
    description: Use when a deploy has failed.
    ---
    Read the logs on Fly.
"""

from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Edit, Finding, Fix, Related, Severity, clip
from rolegen.lint.claims.evidence import EvidenceChecker, EvidenceError, Quoted, find_quote, stored_results, texts_of
from rolegen.lint.claims.store import Claim
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.prose.markdown import header_end

ID = rule_ids.CONTRADICTED_CLAIM
SEVERITY: Severity = "warning"

_MAX_REASON_LENGTH = 400


def _fix(role: RoleFile, claim: Claim, quoted: Quoted) -> Fix | None:
    """Return the replacement as a fix, if it changes one line of a prompt that is stored without escapes."""
    place, new = quoted.place, claim.replacement
    if new is None or not new.isprintable() or not place.text.startswith(quoted.text, place.column - 1):
        return None
    if place.path.endswith(".md"):
        is_plain_text = place.line > header_end(quoted.excerpt.source.lines) or quoted.excerpt is role.prompt
    else:  # In YAML and TOML, only a line that is all text is sure to be inside a block.
        is_special = any(mark in new for mark in ("\\", '"""', "'''", ": ", " #")) or new != new.lstrip()
        is_plain_text = place.text.strip() == quoted.whole_lines().text and not is_special
    edit = Edit(place.line, place.column, place.line, place.column + len(quoted.text), new)
    return Fix(edit, safe=False) if is_plain_text else None


def _finding(role: RoleFile, claim: Claim, quoted: Quoted, evidence: Related | None) -> Finding:
    message = f"a model judged this to be wrong: {clip(claim.why, _MAX_REASON_LENGTH)}"
    if absent := claim.evidence.absent_path or claim.evidence.absent_text:
        message += f" (the repository has no `{clip(absent)}`)"
    correct = (
        "correct the role, and the guideline that says the same" if claim.guideline_is_stale else "correct the role"
    )
    hint = f'{correct}; if the model is wrong, run `rolegen factcheck --dismiss {claim.id} --reason "…"`'
    found = finding(role, quoted.place, message, hint)
    return found._replace(related=(evidence,) if evidence else (), fix=_fix(role, claim, quoted))


def check(project: Project) -> Iterator[Finding]:
    store = stored_results(project)
    yield from store.damaged
    claims_by_role: dict[str, list[Claim]] = {}
    for claim in store.claims.values():
        if not claim.dismissed:
            claims_by_role.setdefault(claim.role, []).append(claim)
    in_roles = [
        (role, claim, found[0])
        for role in project.roles
        for claim in claims_by_role.get(role.name, ())
        if (found := find_quote(claim.quote, texts_of(role)))
    ]
    if not in_roles:
        return
    checker = EvidenceChecker(project, (claim for _, claim, _ in in_roles))
    for role, claim, quoted in in_roles:
        try:
            yield _finding(role, claim, quoted, checker.check(claim, is_stored=True))
        except EvidenceError:
            continue
