"""Convert validated YAML nodes to plain values, and to the settings of `lint`, `gate`, `audit` and `verify`."""

from rolegen.core.yamltree import Node
from rolegen.spec.model import AuditSettings, GateSettings, LintSettings, PathSettings, VerifySettings
from rolegen.spec.values import normal_glob, normal_path


def strings(node: Node | None) -> tuple[str, ...]:
    """Return the values of a node that is one string or a list of strings."""
    return tuple(item.value for item in node.items()) if node else ()


def output_folders(node: Node | None) -> dict[str, str]:
    """Return the normalised folders of an `output` map, by client. The project root is `.`."""
    if node is None:
        return {}
    return {name: normal_path(path) or "." for name, path in node.plain().items()}


def globs_of(node: Node | None) -> tuple[str, ...]:
    """Return the normalised values of a node that is one glob or a list of globs."""
    return tuple(map(normal_glob, strings(node)))


def lint_settings(node: Node) -> LintSettings:
    per_path = node.members_of("per_path")
    rule_id_nodes: list[Node] = []
    for scope in (node, *per_path.values()):
        for key, child in scope.members().items():
            if key in ("select", "ignore"):
                rule_id_nodes += child.items()
            elif key == "severity":
                rule_id_nodes += [level.key for level in child.members().values() if level.key]
    return LintSettings(
        select=strings(node.get("select")),
        ignore=strings(node.get("ignore")),
        severity=node.plain().get("severity", {}),
        per_path=tuple(
            PathSettings(normal_glob(glob), strings(scope.get("ignore")), scope.plain().get("severity", {}))
            for glob, scope in per_path.items()
        ),
        exclude=globs_of(node.get("exclude")),
        rules=globs_of(node.get("rules")),
        known=frozenset(strings(node.get("known"))),
        fail_on=node.plain().get("fail_on"),
        mentions=tuple((rule_id.text, rule_id.place()) for rule_id in rule_id_nodes),
    )


def gate_settings(node: Node) -> GateSettings:
    return GateSettings(
        tasks=globs_of(node.get("tasks")) or GateSettings().tasks,
        require=strings(node.get("require")) or None,
        require_receipt=node.plain().get("require_receipt"),
        ducks=node.plain().get("ducks"),
        covers=globs_of(node.get("covers")),
        on_stop=node.plain().get("on_stop", False),
        journals=globs_of(node.get("journals")) if node.get("journals") else None,
    )


def audit_settings(node: Node) -> AuditSettings:
    return AuditSettings(**{key: value for key, value in node.plain().items() if key in AuditSettings._fields})


def verify_settings(node: Node) -> VerifySettings:
    values = node.plain()
    command = strings(node.get("peer_command"))
    return VerifySettings(values.get("author"), values.get("peer_provider"), command, values.get("peer_model"))
