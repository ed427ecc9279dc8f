"""Read shared roles, which come from other repositories, from their local copies.

`rolegen add` and `rolegen update` write the copies, so that no other command needs the network.
"""

from dataclasses import replace
from typing import NamedTuple

from rolegen.core.findings import Finding, Refusal
from rolegen.core.yamltree import Node
from rolegen.spec import parse, resolve, values
from rolegen.spec.definition import ROLE
from rolegen.spec.model import SHARED_FOLDER, Origin, SharedRole, Spec
from rolegen.spec.parse import ParsedRole, ParsedSpec
from rolegen.spec.references import ReferencedFiles
from rolegen.spec.targets import DEFAULT_TARGETS
from rolegen.spec.values import strings

# The key under which a copy records the commit that it was made from.
COMMIT_KEY = "x-commit"
# The key that marks a copy that was saved with its repository's policy, even an empty one.
POLICY_KEY = "x-policy"


class Copy(NamedTuple):
    """The local copy of one entry under `shared`."""

    origin: Origin
    entry: Node
    """The entry in the project's spec."""
    roles: list[ParsedRole]
    keys: dict[str, Node]
    """The copy's top-level keys that passed validation."""


def copy_path(name: str) -> str:
    """Return the path of the copy for the entry `name` under `shared`."""
    return f"{SHARED_FOLDER}/{name}.yaml"


def origins_in(entries: dict[str, Node]) -> dict[str, Origin]:
    """Return the validated entries under `shared`, by name."""
    found = {}
    for name, entry in entries.items():
        keys, roles = entry.plain(), strings(entry.get("roles"))
        found[name] = Origin(name, keys["url"], keys.get("ref"), roles, keys["commit"], keys.get("policy", False))
    return found


def read_copies(spec: ParsedSpec, files: ReferencedFiles, problems: list[Finding]) -> list[Copy]:
    """Return the copy of every entry under `shared`, and report each one that is missing or out of date."""
    entries = spec.keys["shared"].members() if "shared" in spec.keys else {}
    targets = strings(spec.keys.get("targets")) or DEFAULT_TARGETS
    copies = []
    for name, origin in origins_in(entries).items():
        entry = entries[name]
        place, hint = (entry.key or entry).place(), f"run `rolegen update {name}`, and commit {SHARED_FOLDER}/"
        if fault := values.name_fault(name):
            problems.append(Finding(place, *fault))
            continue
        try:
            top = parse.read_tree(files.source(copy_path(name), place), problems)
        except Refusal as refused:
            problems += [finding._replace(help=hint) for finding in refused.findings]
            continue
        if top is None:
            continue
        copied_commit, parsed = top.get(COMMIT_KEY), parse.spec_file(top, problems)
        found = [role for role in parsed.roles if not origin.roles or role.name in origin.roles]
        if copied_commit is None or copied_commit.text != origin.commit or len(found) < len(set(origin.roles)):
            message = f"{copy_path(name)} does not match this entry's `commit` or `roles`"
            problems.append(Finding(entry.value["commit"].place(), message, hint))
        elif origin.policy and not top.get(POLICY_KEY):
            message = f"{copy_path(name)} was saved without the policy"
            problems.append(Finding(entry.value["policy"].place(), message, hint))
        copies.append(Copy(origin, entry, [_limit_targets(role, targets) for role in found], parsed.keys))
    return copies


def describe_roles(copies: list[Copy], defaults: ParsedRole | None, used: list[ParsedRole]) -> dict[str, SharedRole]:
    """Return each shared role's origin and overrides. `used` are the project's roles, with their inherited keys."""
    used_by_name = {role.name: role for role in used}
    described = {}
    for copy in copies:
        for original in resolve.apply_inheritance([], copy.roles, defaults, []):
            before, after = _own_values(original), _own_values(used_by_name[original.name])
            overrides = tuple(sorted(key for key in before | after if before.get(key) != after.get(key)))
            described[original.name] = SharedRole(copy.origin, before.get("kind") == ["verifier"], overrides)
    return described


def _own_values(role: ParsedRole) -> dict[str, list[object]]:
    """Return the values that say what a role does. Each is a list, so that `a` and `[a]` are equal."""
    return {
        key.removesuffix("_file"): [item.plain() for item in node.items()]
        for key, node in role.keys.items()
        if key in ROLE.keys and key != "extends"
    }


def _limit_targets(role: ParsedRole, targets: tuple[str, ...]) -> ParsedRole:
    """Return the role with only those of its `targets` that this project uses.

    Another target is an error in a local role, but a shared role is written for projects with different clients.
    """
    if "targets" not in role.keys:
        return role
    listed = role.keys["targets"]
    kept = replace(listed, value=[item for item in listed.items() if item.value in targets])
    return role._replace(keys=role.keys | {"targets": kept})


# Apply a shared policy: the settings that a project takes from another repository with `policy: true`.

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
