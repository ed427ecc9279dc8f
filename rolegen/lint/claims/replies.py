"""Read a model's reply: findings as JSON objects, alone or in a list, with any text around them."""

from typing import Any, NamedTuple

from rolegen.clients.config import array
from rolegen.clients.driver import json_objects

_FINDING_KEYS = frozenset({"quote", "evidence", "why", "message"})


class Reply(NamedTuple):
    findings: list[dict[str, Any]]
    """A finding that is cut off, or is not valid JSON, is `{}`."""
    summaries: list[dict[str, Any]]
    """The other objects, which have keys such as `findings`, `read` or `coverage`."""


def _is_finding(value: object) -> bool:
    return isinstance(value, dict) and "findings" not in value and not _FINDING_KEYS.isdisjoint(value)


def parse_reply(text: str) -> Reply:
    reply = Reply([], [])
    for found in json_objects(text):
        if not found or _is_finding(found):
            reply.findings.append(found)
            continue
        reply.summaries.append(found)
        listed = (each for key in found for each in array(found, key) if key == "findings" or _is_finding(each))
        reply.findings.extend(each if isinstance(each, dict) else {} for each in listed)
    return reply
