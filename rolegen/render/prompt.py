"""A role's whole prompt: the user's text, then the sections that rolegen adds."""

from rolegen.core.overlap import overlap
from rolegen.render.templates import fill
from rolegen.spec.model import Role, Spec

# With more verdict files than this, the prompt forbids them in one general sentence instead of listing them.
_MAX_LISTED_VERDICTS = 6


def full_prompt(spec: Spec, role: Role, verdict_files: list[str], wording: str = "") -> str:
    """Return the whole prompt.

    `verdict_files` are the verdict globs of all roles. `wording` is a folder of templates to use in place of the
    current ones.
    """
    allowed = [glob for glob in role.zone if not glob.startswith("!")]
    excluded = [glob[1:] for glob in role.zone if glob.startswith("!")]
    many_verdicts = len(verdict_files) > _MAX_LISTED_VERDICTS
    sections = fill(
        f"{wording}{spec.lang}/sections.md.j2",
        role=role,
        covers=spec.gate.covers,
        allowed=allowed,
        excluded=excluded,
        foreign=[] if many_verdicts else _forbidden_verdicts(role, allowed, verdict_files),
        many_verdicts=many_verdicts,
        opened=[guideline for guideline in role.rules if guideline.embedded is None],
        embedded=[guideline for guideline in role.rules if guideline.embedded is not None],
    ).strip("\n")
    return f"{role.prompt.text}\n\n{sections}" if sections else role.prompt.text


def _forbidden_verdicts(role: Role, allowed: list[str], verdict_files: list[str]) -> list[str]:
    """Return the other roles' verdict files that this role must be told not to write.

    A verifier with a zone is told only about those that overlap its zone.
    """
    if not role.writes:
        return []
    others = [file for file in verdict_files if file != role.verdict_file]
    if role.kind == "verifier" and allowed:
        return [file for file in others if any(overlap(file, glob) for glob in allowed)]
    return others
