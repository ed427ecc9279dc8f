"""Find the gates that a command applies to: the project's, those of nested projects, and those of the base branch."""

from pathlib import Path
from typing import NamedTuple

from rolegen.core.files import relative
from rolegen.core.findings import Finding, Refusal, refusal
from rolegen.core.workspace import Workspace
from rolegen.project.root import nested_specs
from rolegen.project.specs import load_spec, valid_spec
from rolegen.project.versions import Versions
from rolegen.spec.find import find_spec
from rolegen.spec.model import Spec


class GatedProject(NamedTuple):
    root: Path
    own: Spec | None
    """The current spec. None if the branch has removed it."""
    base: Spec | None
    """The spec in the commit given with `--since`, if that has a gate here."""
    base_problem: Finding | None = None
    """A warning, if that spec could not be read."""

    @property
    def specs(self) -> list[Spec]:
        return [spec for spec in (self.own, self.base) if spec]


def gated_projects(versions: Versions) -> list[GatedProject]:
    """Return the project of the working folder, then those nested in it. Raises `Refusal` if a spec is invalid."""
    own = {spec.root: spec for spec in _current_specs(versions.current)}
    base: dict[Path, Spec] = {}
    if versions.since_commit:
        base = {spec.root: spec for spec in base_specs(versions.at_commit(versions.since_commit))}
    found = []
    for root in sorted(own | base):
        spec, problem = base.get(root), None
        if spec and spec.problems:
            message = f"the spec in `{versions.since}` has an error, so its gate may not be fully applied"
            problem = Finding(
                spec.source.place()._replace(text=""), message, spec.problems[0].message, severity="warning"
            )
        found.append(GatedProject(root, own.get(root), spec if spec and spec.required_verifiers else None, problem))
    if not any(project.specs for project in found):
        valid_spec(versions.current)  # raises the error for a missing spec
    return found


def _current_specs(start: Workspace) -> list[Spec]:
    top = [valid_spec(start)] if find_spec(start) else []
    paths = nested_specs(top[0].workspace, top[0].lint.exclude) if top else nested_specs(start, ())
    nested = [valid_spec(start, path) for path in paths]
    return top + [spec for spec in nested if spec.required_verifiers]


def base_specs(start: Workspace) -> list[Spec]:
    """Return the specs of the base. One with errors is used as far as it can be read, so a branch can repair it."""
    try:
        path = find_spec(start)
        top = [load_spec(start, path)] if path else []
        paths = nested_specs(top[0].workspace, top[0].lint.exclude) if top else nested_specs(start, ())
        return top + [load_spec(start, path) for path in paths]
    except Refusal as refused:
        hint = "correct it on that branch, or compare with another commit"
        raise refusal(f"a spec of the commit given with --since cannot be read: {refused}", hint) from None


def paths_by_project(projects: list[GatedProject], arguments: list[Path], start: Workspace) -> dict[Path, list[str]]:
    """Return the command-line paths under the root of the nearest project that contains each."""
    found: dict[Path, list[str]] = {}
    for argument in arguments:
        is_folder = start.is_folder(str(argument)) and not start.is_link(str(argument))
        full = start.resolve(str(argument)) if is_folder else start.resolve(str(argument.parent)) / argument.name
        containing = [project.root for project in projects if full.is_relative_to(project.root)]
        if not containing:
            raise refusal(f"{argument} is not in this project", "name a task, or a file that `gate.covers` matches")
        found.setdefault(containing[-1], []).append(relative(full, containing[-1]))
    return found
