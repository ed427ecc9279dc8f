"""Read shared roles, which come from other repositories, from their local copies.

`rolegen add` and `rolegen update` write the copies, so that no other command needs the network.
"""

from dataclasses import replace

from rolegen.core.findings import Finding, Refusal
from rolegen.core.yamltree import Node
from rolegen.spec import parse, syntax, values
from rolegen.spec.parse import ParsedRole
from rolegen.spec.references import ReferencedFiles
from rolegen.spec.settings import strings

FOLDER = ".rolegen/shared"
# The key under which a copy records the commit that it was made from.
COMMIT_KEY = "x-commit"


def copy_path(name: str) -> str:
    """Return the path of the copy for the entry `name` under `shared`."""
    return f"{FOLDER}/{name}.yaml"


def shared_roles(
    shared: Node, targets: tuple[str, ...], files: ReferencedFiles, problems: list[Finding]
) -> list[ParsedRole]:
    """Return the roles of every entry under `shared`, and report each copy that is missing or out of date."""
    roles = []
    for name, entry in shared.members().items():
        place, hint = (entry.key or entry).place(), f"run `rolegen update {name}`, and commit {FOLDER}/"
        if fault := values.name_fault(name):
            problems.append(Finding(place, *fault))
            continue
        try:
            top = syntax.read_tree(files.source(copy_path(name), place), problems)
        except Refusal as refused:
            problems += [finding._replace(help=hint) for finding in refused.findings]
            continue
        if top is None:
            continue
        copied_commit, pinned_commit = top.get(COMMIT_KEY), entry.value["commit"]
        wanted = strings(entry.get("roles"))
        found = [role for role in parse.spec_file(top, problems).roles if not wanted or role.name in wanted]
        if copied_commit is None or copied_commit.text != pinned_commit.text or len(found) < len(set(wanted)):
            message = f"{copy_path(name)} does not match this entry's `commit` or `roles`"
            problems.append(Finding(pinned_commit.place(), message, hint))
        roles += [_limit_targets(role, targets) for role in found]
    return roles


def _limit_targets(role: ParsedRole, targets: tuple[str, ...]) -> ParsedRole:
    """Return the role with only those of its `targets` that this project uses.

    Another target is an error in a local role, but a shared role is written for projects with different clients.
    """
    if "targets" not in role.keys:
        return role
    listed = role.keys["targets"]
    kept = replace(listed, value=[item for item in listed.items() if item.value in targets])
    return role._replace(keys=role.keys | {"targets": kept})
