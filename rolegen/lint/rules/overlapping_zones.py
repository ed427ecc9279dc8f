"""A verifier or a coordinator may write the project's code.

A verifier that can change the work that it checks is no longer an independent check. It should write only its verdict.
A coordinator should write only its journal, and leave the code to executors.

The role is reported if its zone, meaning the paths where it may write, includes any of these:

- the whole project;
- files in `src`, `lib`, `app`, `pkg`, `cmd`, `test` or `tests`, except `.md`, `.txt` and `.json` files;
- the zone of an executor in the spec.

A verdict file inside an executor's zone is fine, because rolegen excludes it from that zone. It is an error if the
verdict files of two verifiers overlap.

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
from rolegen.guard.kernel import globs
from rolegen.lint.finding import finding
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole, is_verifier
from rolegen.prose.analysis import scope

ID = rule_ids.OVERLAPPING_ZONES
SEVERITY: Severity = "warning"

_SOURCE_FOLDERS = frozenset({"src", "lib", "app", "pkg", "cmd", "test", "tests"})
_REPORT_SUFFIXES = (".md", ".txt", ".json")
# A hand-written role has no `kind`, so a coordinator is recognised by its name.
_COORDINATOR_NAMES = ("coordinator", "orchestrator")


def _executor_paths(project: Project) -> list[str]:
    """Return a sample path for each glob that an executor may write, such as `src/x.md` for `src/**`."""
    executors = (role.definition for role in project.spec_roles if role.kind == "executor")
    included = {glob for executor in executors for glob in executor.zone if not glob.startswith("!")}
    return [globs.fill(glob, "x") for glob in included]


def _glob_covering_code(zone: tuple[str, ...], verdict_file: str | None, executor_paths: list[str]) -> str | None:
    """Return the first glob of a zone that covers everything, a source folder, or one of `executor_paths`."""
    for glob in zone:
        if glob.startswith("!"):
            continue
        # Verdict files of any type may have a subfolder of their own, as in `tests/verdicts/*`.
        is_verdict_subfolder = glob == verdict_file and "/" in globs.prefix(glob)
        is_for_reports = glob.endswith(_REPORT_SUFFIXES) or is_verdict_subfolder
        if glob in ("**", "**/*") or (glob.partition("/")[0] in _SOURCE_FOLDERS and not is_for_reports):
            return glob
        if any(globs.matches(glob, path) and globs.covers(zone, path) for path in executor_paths):
            return glob
    return None


def _zone(role: RoleFile) -> tuple[str, ...]:
    """Return the globs that a role may write: from its spec, or from its prompt without paths with placeholders."""
    if isinstance(role, SpecRole) and (role.definition.write != "undecided" or not role.client):
        return ("**",) if role.definition.write == "anywhere" else role.definition.zone
    paths = scope(role.prompt.text, "").paths if role.can_edit else ()
    return tuple(path.removeprefix("./") for path in paths if "{" not in path and "[" not in path)


def check(project: Project) -> Iterator[Finding]:
    yield from project.defects.get(ID, ())
    executor_paths = _executor_paths(project)
    for role in project.roles:
        declared = role.definition if isinstance(role, SpecRole) else None
        is_coordinator = role.kind == "coordinator" if declared else role.name in _COORDINATOR_NAMES
        if not is_coordinator and not is_verifier(role):
            continue
        # A role with no `kind` can be both an executor and, by its name, a verifier. Do not compare it with itself.
        is_executor = declared is not None and declared.kind == "executor"
        verdict_file = declared.verdict_file if declared else None
        glob = _glob_covering_code(_zone(role), verdict_file, [] if is_executor else executor_paths)
        if not glob:
            continue
        if is_coordinator:
            covered, hint = "the project's code", "let it write only its journal"
        else:
            covered, hint = "the work that it checks", "let it write only its verdict file"
        place = role.place("write") if declared else role.prompt.place_at(max(role.prompt.text.find(glob), 0), glob)
        yield finding(role, place, f"`{role.name}` may write `{glob}`, which includes {covered}", hint)
