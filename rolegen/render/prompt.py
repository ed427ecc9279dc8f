"""A role's whole prompt: the user's text, then the sections that rolegen adds."""

from rolegen.core.cache import cached
from rolegen.core.overlap import overlap
from rolegen.render.templates import fill
from rolegen.spec.model import Role, Spec

# With more verdict files than this, the prompt forbids them in one general sentence instead of listing them.
_MAX_LISTED_VERDICTS = 6


def sections_of(spec: Spec, role: Role, client: str) -> str:
    """Return the sections that rolegen adds to the role's prompt on a client."""
    states_zone = client not in role.as_written
    if not role.has_sections or not (states_zone or role.rules or role.verdict or role.returns):
        return ""
    return _sections(spec, role, states_zone)


@cached
def _sections(spec: Spec, role: Role, states_zone: bool) -> str:
    foreign = forbidden_verdicts(spec, role)
    return fill(
        f"{spec.lang}/sections.md.j2",
        role=role,
        states_zone=states_zone,
        covers=spec.gate.covers,
        allowed=[glob for glob in role.zone if not glob.startswith("!")],
        excluded=[glob[1:] for glob in role.zone if glob.startswith("!")],
        foreign=foreign or [],
        many_verdicts=foreign is None,
        opened=[guideline for guideline in role.rules if guideline.embedded is None],
        embedded=[guideline for guideline in role.rules if guideline.embedded is not None],
    ).strip("\n")


@cached
def _verdict_files(spec: Spec) -> list[str]:
    return sorted(spec.verdict_files)


def forbidden_verdicts(spec: Spec, role: Role) -> list[str] | None:
    """Return the other roles' verdict files that this role must be told not to write, or None if they are too many.

    A verifier with a zone is told only about those that overlap its zone.
    """
    if not role.writes:
        return []
    if len(_verdict_files(spec)) > _MAX_LISTED_VERDICTS:
        return None
    others = [file for file in _verdict_files(spec) if file != role.verdict_file]
    allowed = [glob for glob in role.zone if not glob.startswith("!")]
    if role.kind == "verifier" and allowed:
        return [file for file in others if any(overlap(file, glob) for glob in allowed)]
    return others
