"""Group findings: the mentions of one thing in a role, and the repeats of one mistake in a project."""

from collections.abc import Iterable

from rolegen.core import rule_ids
from rolegen.core.findings import SEVERITIES, Finding, Related

_MAX_MENTIONS = 30


def rank(finding: Finding) -> int:
    return SEVERITIES.index(finding.severity or "error")


def merge_mentions(findings: Iterable[Finding]) -> list[Finding]:
    """Return one finding for each `subject` in a role. Settings, baselines and fixes apply to these.

    A rule's further mentions become related places, and so do the paths inside a missing folder. If stale-reference
    reports the subject, the other rules' findings become its `duplicates`, because its message says the most.
    """
    merged = []
    mentions: dict[tuple[str, str | None, str, str], list[Finding]] = {}
    for found in findings:
        if found.subject:
            # The subject of a changed copy may be any number or word, so only the message tells two apart.
            thing = found.message if found.rule == rule_ids.CHECKLIST_DRIFT else found.subject.lower()
            mentions.setdefault((found.place.path, found.role, found.rule, thing), []).append(found)
        else:
            merged.append(found)
    by_subject: dict[tuple[str, str | None, str], list[Finding]] = {}
    for path, role, rule, thing in list(mentions):
        folders = ((path, role, rule, thing[:end]) for end, char in enumerate(thing) if char == "/")
        if folder := next(filter(mentions.__contains__, folders), None):
            mentions[folder] += mentions.pop((path, role, rule, thing))
    for group in mentions.values():
        found = _at_first_mention(group)
        by_subject.setdefault((found.place.path, found.role, found.subject), []).append(found)
    for group in by_subject.values():
        if any(found.rule == rule_ids.STALE_REFERENCE for found in group):
            first = max(group, key=lambda found: (found.severity != "note", found.rule == rule_ids.STALE_REFERENCE))
            group = [first._replace(duplicates=tuple(found for found in group if found is not first))]
        merged += group
    return merged


def _at_first_mention(group: list[Finding]) -> Finding:
    """Return the first of the most severe findings, with the places and the fixes of the others."""
    first, *others = sorted({found.place: found for found in group}.values(), key=lambda f: (-rank(f), f.place))
    related = [Related(other.place, "also used here") for other in others[:_MAX_MENTIONS]]
    fixes = [found.fix for found in (first, *others) if found.fix]
    fix = fixes[0]._replace(more=tuple(fix.edit for fix in fixes[1:])) if fixes else None
    return first._replace(related=(*related, *first.related), fix=fix)


def merge_repeats(findings: list[Finding]) -> list[Finding]:
    """Return one finding for each mistake, as it is printed: at its first place, with the repeats as related places."""
    groups: dict[tuple[str, str | None, str], list[Finding]] = {}
    for found in findings:
        groups.setdefault((found.rule, found.severity, found.mistake or found.message), []).append(found)
    merged = []
    for first, *repeats in groups.values():
        related = list(first.related)
        for repeat in repeats:
            related.append(
                Related(repeat.place, "the same here" if repeat.message == first.message else repeat.message)
            )
            related += repeat.related
        merged.append(first._replace(related=tuple(dict.fromkeys(related))))
    return merged
