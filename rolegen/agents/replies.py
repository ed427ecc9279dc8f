"""Read a model's reply: findings as JSON objects, at any depth and with any text around them."""

from typing import Any, NamedTuple

from rolegen.clients.driver import json_objects

_FINDING_KEYS = frozenset({"quote", "evidence", "why", "message"})


class Reply(NamedTuple):
    findings: list[dict[str, Any]]
    """A finding that is cut off, or is not a JSON object, is `{}`."""
    summaries: list[dict[str, Any]]
    """The other objects, which have keys such as `findings`, `read` or `coverage`."""


def parse_reply(text: str) -> Reply:
    reply = Reply([], [])
    # Each value that is still to be read, and whether it stands where only a finding can.
    todo: list[tuple[object, bool]] = [(found, not found) for found in json_objects(text)]
    todo.reverse()
    while todo:
        value, must_be_finding = todo.pop()
        if isinstance(value, list):
            todo += [(each, must_be_finding) for each in reversed(value)]
        elif not isinstance(value, dict):
            reply.findings.extend([{}] if must_be_finding and isinstance(value, str) else [])
        elif "findings" not in value and (must_be_finding or not _FINDING_KEYS.isdisjoint(value)):
            reply.findings.append(value)
        else:
            reply.summaries.append(value)
            todo += [(each, key == "findings") for key, each in reversed(value.items()) if each and key != "coverage"]
    return reply
