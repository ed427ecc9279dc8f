"""A verifier's zone covers what it checks, or a coordinator's covers the product.

A verifier that can fix the work is its author. The product is what executors write, and folders with the
usual names for source and tests. A verdict file inside an executor's zone is fine: it is taken out of that zone.

### Bad

`rolegen.yaml`

    version: 1
    roles:
      verifier:
        kind: verifier
        description: Use when work is claimed done.
        write: [reviews/*.md, src/**]
        verdict: {file: reviews/*.md}
        prompt: Check the work.

### Good

`rolegen.yaml`

    version: 1
    roles:
      verifier:
        kind: verifier
        description: Use when work is claimed done.
        write: reviews/*.md
        verdict: {file: reviews/*.md}
        prompt: Check the work.
"""

from collections.abc import Iterator

from rolegen.clients.base import RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Finding, Severity
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import is_verifier
from rolegen.prose.reading import scope
from rolegen.runtime.kernel import globs

ID = rule_ids.OVERLAPPING_ZONES
SEVERITY: Severity = "warning"

_SOURCE_FOLDERS = frozenset({"src", "lib", "app", "pkg", "cmd", "test", "tests"})


def _product(project: Project) -> dict[str, str]:
    """Each glob that an executor writes, with a path that it matches."""
    declared = (role.declared for role in project.roles if role.declared and role.declared.kind == "executor")
    return {glob: globs.fill(glob, "x") for role in declared for glob in role.zone if glob[0] != "!"}


def _trespass(zone: tuple[str, ...], verdict: str | None, product: dict[str, str]) -> str | None:
    for glob in (glob for glob in zone if glob[0] != "!"):
        is_notes = glob.endswith((".md", ".txt", ".json")) or (glob == verdict and globs.prefix(glob).count("/"))
        if glob in ("**", "**/*") or (glob.partition("/")[0] in _SOURCE_FOLDERS and not is_notes):
            return glob
        if any(globs.matches(glob, example) and globs.covers(zone, example) for example in product.values()):
            return glob
    return None


def _zone(role: RoleFile) -> tuple[str, ...]:
    if role.declared:
        return ("**",) if role.declared.write == "anywhere" else role.declared.zone
    paths = scope(role.prompt.text, "").paths if role.can_edit else ()
    return tuple(path.removeprefix("./") for path in paths if "{" not in path and "[" not in path)


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    product = _product(project)
    for role in project.roles:
        declared = role.declared
        is_coordinator = declared.kind == "coordinator" if declared else role.name in ("coordinator", "orchestrator")
        if not is_coordinator and not is_verifier(role):
            continue
        own = {} if declared and declared.kind == "executor" else product
        if glob := _trespass(_zone(role), declared.verdict_file if declared else None, own):
            what, keep = (
                ("the product", "its journal") if is_coordinator else ("the work it checks", "its verdict file")
            )
            place = role.place("write") if declared else role.prompt.place_at(max(role.prompt.text.find(glob), 0), glob)
            yield finding(
                role, place, f"`{role.name}` may write `{glob}`, which covers {what}", f"leave it only {keep}"
            )
