"""Apply a shared policy: the settings that a project takes from another repository with `policy: true`."""

from dataclasses import replace

from rolegen.core.findings import Finding
from rolegen.core.yamltree import Node
from rolegen.spec.model import Spec
from rolegen.spec.shared import Copy

KEYS = ("enforce", "delegation", "gate", "lint")
# These are merged key by key. For the others, a local value replaces the whole shared one.
_MERGED_KEYS = ("gate", "lint")


def apply_policy(spec: Spec, local: dict[str, Node], copies: list[Copy]) -> dict[str, Node]:
    """Return the `local` top-level keys with the shared ones added, and record in `spec` which side won."""
    suppliers = [copy for copy in copies if copy.origin.policy]
    if not suppliers:
        return local
    for extra in suppliers[1:]:
        message = f"the policy already comes from `{suppliers[0].origin.name}`"
        spec.problems.append(Finding(extra.entry.value["policy"].place(), message, "keep `policy` on only one entry"))
    shared = {key: node for key, node in suppliers[0].keys.items() if key in KEYS}
    keys = shared | local
    for key in _MERGED_KEYS:
        if key in shared and key in local:
            keys[key] = replace(local[key], value=shared[key].members() | local[key].members())
    supplied, own = _by_setting(shared), _by_setting(local)
    spec.policy_overrides = tuple(name for name in supplied if name in own and _differ(supplied[name], own[name]))
    if "gate.covers" in supplied and "gate.covers" not in own:
        spec.shared_covers = supplied["gate.covers"].source.path
    return keys


def _by_setting(keys: dict[str, Node]) -> dict[str, Node]:
    """Return the values by names such as `enforce` and `gate.covers`."""
    nested = {
        f"{key}.{name}": node for key in _MERGED_KEYS if key in keys for name, node in keys[key].members().items()
    }
    return {key: node for key, node in keys.items() if key not in _MERGED_KEYS} | nested


def _differ(one: Node, other: Node) -> bool:
    return [item.plain() for item in one.items()] != [item.plain() for item in other.items()]
