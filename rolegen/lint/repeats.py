"""Report a mistake that is repeated as one finding, with the repeats as its related places."""

from rolegen.core.findings import Finding, Related

_REPEAT = "the same here"


def merge_repeats(findings: list[Finding]) -> list[Finding]:
    """Return one finding for each mistake, at its first place."""
    groups: dict[tuple[str, str | None, str], list[Finding]] = {}
    for found in findings:
        groups.setdefault((found.rule, found.severity, found.mistake or found.message), []).append(found)
    return [_merged(first, repeats) for first, *repeats in groups.values()]


def _merged(first: Finding, repeats: list[Finding]) -> Finding:
    related = list(first.related)
    for repeat in repeats:
        related.append(Related(repeat.place, _REPEAT if repeat.message == first.message else repeat.message))
        related += repeat.related
    return first._replace(related=tuple(dict.fromkeys(related)))
