"""Collect the findings that the clients' parsers and the spec reader make."""

from collections.abc import Iterable, Iterator, Mapping

from rolegen.clients import CLIENTS
from rolegen.clients.base import Context, RoleFile, Settings
from rolegen.core import rule_ids
from rolegen.core.findings import Finding
from rolegen.core.source import Source
from rolegen.spec.model import Role, Spec

# The rules that also apply to the keys that a spec passes on to a client, such as `claude: {tools: …}`.
_CLIENT_KEY_RULES = (rule_ids.INEFFECTIVE_RESTRICTION, rule_ids.UNKNOWN_KEY, rule_ids.UNKNOWN_TOOL)


def defects_by_rule(
    files: Iterable[RoleFile], settings: Mapping[str, Settings], specs: Iterable[Spec]
) -> dict[str, list[Finding]]:
    """Return the findings in the role files, the clients' settings and the specs, by rule id."""
    found = [defect._replace(role=file.name) for file in files for defect in file.defects]
    for client_settings in settings.values():
        found += [fault._replace(rule=rule_ids.UNLOADABLE_ROLE) for fault in client_settings.faults]
    for spec in specs:
        found += [problem._replace(severity="error") for problem in spec.problems]
        if not spec.problems:
            found += [defect for role in spec.roles for defect in _defects_in_client_keys(role, spec.lint.known)]
    by_rule: dict[str, list[Finding]] = {}
    for defect in found:
        by_rule.setdefault(defect.rule, []).append(defect)
    return by_rule


def _defects_in_client_keys(role: Role, known: frozenset[str]) -> Iterator[Finding]:
    """Yield the findings in the role's client-specific keys, at their places in the spec.

    They are found by rendering the role, and parsing the result as the client would.
    """
    for name, keys in role.extras.items():
        if name not in role.targets:
            continue
        client = CLIENTS[name]
        rendered = Source(f"role{client.layout.suffixes[0]}", client.format.render(role, "prompt"))
        file = client.format.parse(rendered, Context(known))
        for defect in file.defects:
            key = file.key_on(defect.place.line)
            if defect.rule in _CLIENT_KEY_RULES and key and key in keys and key not in client.format.intent_keys:
                yield defect._replace(place=role.place(name, key), role=role.name, fix=None)
