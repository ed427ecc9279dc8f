"""The copies of other repositories' roles that `rolegen add` keeps, so that nothing else needs the network."""

from dataclasses import replace

from rolegen.core.findings import Finding, Refusal
from rolegen.core.yamltree import Node
from rolegen.spec import parse, syntax, values
from rolegen.spec.parse import ParsedRole
from rolegen.spec.references import Referenced
from rolegen.spec.settings import strings

FOLDER = ".rolegen/shared"
COMMIT_KEY = "x-commit"


def copy_path(name: str) -> str:
    return f"{FOLDER}/{name}.yaml"


def shared_roles(
    shared: Node, targets: tuple[str, ...], files: Referenced, problems: list[Finding]
) -> list[ParsedRole]:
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
        copied, pinned, wanted = top.get(COMMIT_KEY), entry.value["commit"], strings(entry.get("roles"))
        found = [role for role in parse.spec_file(top, problems).roles if not wanted or role.name in wanted]
        if copied is None or copied.text != pinned.text or len(found) < len(set(wanted)):
            problems.append(Finding(pinned.place(), f"{copy_path(name)} is not a copy of what is asked for here", hint))
        roles += [_narrowed(role, targets) for role in found]
    return roles


def _narrowed(role: ParsedRole, targets: tuple[str, ...]) -> ParsedRole:
    """Its authors cannot know which clients are used here."""
    if "targets" not in role.keys:
        return role
    own = role.keys["targets"]
    kept = replace(own, value=[item for item in own.items() if item.value in targets])
    return role._replace(keys=role.keys | {"targets": kept})
