"""Read a role's `write` from its files."""

from rolegen.clients.base import RoleFile
from rolegen.guard.kernel import globs
from rolegen.project.roles import is_reviewer
from rolegen.prose.analysis import analyse_prompt, scope
from rolegen.prose.role_kind import plans_or_researches
from rolegen.prose.scope import as_glob
from rolegen.spec.values import write_fault


def _stated_globs(twin: RoleFile) -> tuple[str, ...]:
    """Return the globs that one prompt limits its role to.

    "Write only to `docs/`" is a limit for any role. "Save the report to `docs/a.md`" is one only for a reviewer,
    because any other role has more to write than its report.
    """
    stated = scope(twin.prompt.text, "")
    return tuple(map(as_glob, stated.paths)) if stated.is_limit or is_reviewer(twin) else ()


def _stated_zone(twins: list[RoleFile]) -> list[str]:
    """Return the zone that the prompts state, or an empty list if it is not certain.

    The prompts must agree, the paths must be valid globs that do not start with `*`, and the zone must cover every
    path that the prompts tell the role to write.
    """
    stated = {_stated_globs(twin) for twin in twins} - {()}
    if len(stated) != 1:
        return []
    zone = list(dict.fromkeys(stated.pop()))
    if any(write_fault(glob) or glob.startswith("*") for glob in zone):
        return []
    for twin in twins:
        for instruction in analyse_prompt(twin.prompt.text).writes:
            path = instruction.subject
            if "/" in path and not globs.covers(zone, globs.fill(as_glob(path), "x")):
                return []
    return zone


def stated_write(twins: list[RoleFile]) -> str | list[str]:
    """Return `none` or the globs of the role's zone if its headers and prompts settle that, and else `undecided`."""
    zone = _stated_zone(twins)
    is_read_only = list(map(_is_meant_to_write_nothing, twins))
    if all(is_read_only) or (any(is_read_only) and not zone):
        is_contradicted = any(twin.grants_writing for twin in twins)
        is_told_to_write = any(analyse_prompt(twin.prompt.text).writes for twin in twins)
        return "undecided" if is_contradicted or is_told_to_write else "none"
    if zone and not any(twin.says_readonly or twin.says_unconfined for twin in twins):
        return zone
    return "undecided"


def _is_meant_to_write_nothing(twin: RoleFile) -> bool:
    if scope(twin.prompt.text, twin.description).nothing:
        return True
    # A role with a shell and no editing tool may be meant to run a formatter.
    may_write_through_shell = twin.has_shell and not twin.can_edit
    only_looks = is_reviewer(twin) or plans_or_researches(twin.name, twin.description)
    return twin.says_readonly and (only_looks or not may_write_through_shell)
