"""A role's whole prompt: the user's text, then the sections that rolegen adds."""

from rolegen.core.overlap import overlap
from rolegen.render.templates import fill
from rolegen.spec.model import Role, Spec

_MAX_LISTED = 6


def full_prompt(spec: Spec, role: Role, verdict_files: list[str], wording: str = "") -> str:
    """Return the whole prompt. `wording` is a folder of templates to use in place of the current ones."""
    allowed = [glob for glob in role.zone if glob[0] != "!"]
    listed = verdict_files if role.writes and len(verdict_files) <= _MAX_LISTED else []
    foreign = [
        file
        for file in listed
        if file != role.verdict_file
        and (role.kind != "verifier" or not allowed or any(overlap(file, glob) for glob in allowed))
    ]
    sections = fill(
        f"{wording}{spec.lang}/sections.md.j2",
        role=role,
        covers=spec.gate.covers,
        allowed=allowed,
        excluded=[glob[1:] for glob in role.zone if glob[0] == "!"],
        foreign=foreign,
        many_verdicts=len(verdict_files) > _MAX_LISTED,
        opened=[rule for rule in role.rules if rule.embedded is None],
        embedded=[rule for rule in role.rules if rule.embedded is not None],
    ).strip("\n")
    return f"{role.prompt.text}\n\n{sections}" if sections else role.prompt.text
