"""Audit and lint one of many checkouts, and reduce the results to one row."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from rolegen.audit import model, run
from rolegen.audit.model import Check
from rolegen.core.cache import Cache
from rolegen.core.files import rebased
from rolegen.core.findings import SEVERITIES, Finding, Refusal, plural, refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import globs
from rolegen.lint import baseline, engine
from rolegen.project.load import whole_project
from rolegen.project.model import Project
from rolegen.project.root import project_root
from rolegen.render.project import edited_copies
from rolegen.spec.model import Origin, Spec

COLUMNS = ("called", "gate", "pin", "copy", "override", "lint", "other")
# The audit's checks that have a column. Its other checks are reported under `other`.
_CALLED_CHECKS, _GATE_CHECKS = ("called", "last-run"), ("covered", "gate")


class Cell(NamedTuple):
    """One result of one checkout. The field names are keys in the JSON output."""

    status: Literal["ok", "fail", "unknown", "none"]
    """`none` means that there is nothing of this kind to check or to report."""
    detail: str
    help: str = ""


NOTHING_SHARED = Cell("none", "the project uses no shared roles")


class Checkout(NamedTuple):
    """The row of one checkout."""

    root: Path
    cells: dict[str, Cell]
    """The result for each of `COLUMNS`."""
    origins: tuple[Origin, ...] = ()
    """Its entries under `shared`. Their pins are compared once all checkouts have been read."""
    lint_findings: int | None = None
    """The number of lint's errors and warnings. None if lint did not run."""
    error: Cell | None = None
    """Why it could not be audited."""

    @property
    def has_problem(self) -> bool:
        return self.error is not None or any(cell.status == "fail" for cell in self.cells.values())


def broken(root: Path, error: Cell) -> Checkout:
    """Return the row of a checkout that could not be audited."""
    return Checkout(root, dict.fromkeys(COLUMNS, Cell("unknown", "the checkout was not audited")), error=error)


def audit_checkout(root: Path, targets: list[str], since: str | None) -> Checkout:
    """Return the row of the project at `root`. Any error becomes a part of the row."""
    try:
        with Cache().active():
            return _audit(Workspace(root), run.Options(targets, False, False, None, None, lambda _: None, since))
    except Refusal as refused:
        return broken(root, _refused(refused, root))
    except OSError as error:
        return broken(root, Cell("fail", f"{type(error).__name__}: {error}", "check the path and its permissions"))
    except Exception as error:
        hint = "this is a bug in rolegen; run `rolegen audit` and `rolegen lint` there with ROLEGEN_DEBUG=1"
        return broken(root, Cell("fail", f"{type(error).__name__}: {error}", hint))


def _audit(folder: Workspace, options: run.Options) -> Checkout:
    if not folder.is_folder(""):
        raise refusal("there is no such folder", "check the path, or clone the repository there")
    if (above := project_root(folder).root) != folder.root:
        raise refusal(f"this folder has no roles of its own, and is inside {above}", "name a project's root folder")
    project = whole_project(folder, local=True)
    checks, spec = run.audit(project, options).checks, project.spec
    lint, count = _lint(folder)
    cells = {
        "called": _called(project, checks),
        "gate": _gate(project, [check for check in checks if check.check in _GATE_CHECKS]),
        "pin": Cell("unknown", "the pins were not compared") if spec and spec.shared else NOTHING_SHARED,
        "copy": _copy(spec) if spec and spec.shared else NOTHING_SHARED,
        "override": _override(spec) if spec and spec.shared else NOTHING_SHARED,
        "lint": lint,
        "other": _other([check for check in checks if check.check not in (*_CALLED_CHECKS, *_GATE_CHECKS)]),
    }
    return Checkout(folder.root, cells, tuple(spec.shared.values()) if spec else (), count)


def _failure(findings: Sequence[Finding]) -> Cell:
    """Return the first finding with its place, and the number of the others."""
    first = findings[0]
    where = f"{first.place.path}:{first.place.line}: " if first.place.path else ""
    more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
    return Cell("fail", where + first.message + more, first.help)


def _refused(refused: Refusal, root: Path) -> Cell:
    return _failure([rebased(finding, refused.root or root, root) for finding in refused.findings])


def _details(checks: list[Check]) -> str:
    return "; ".join(
        dict.fromkeys(f"`{check.role}`: {check.detail}" if check.role else check.detail for check in checks)
    )


def _called(project: Project, checks: list[Check]) -> Cell:
    """It is `ok` only if the records of a client show a call of each required verifier."""
    if failed := [check for check in checks if check.check in _CALLED_CHECKS and check.status == "fail"]:
        return Cell("fail", f"not being called: {_details(failed)}", failed[0].help)
    verifiers = [each for client in model.clients_in(project) for each in model.verifiers_on(project, client)]
    if not verifiers:
        return Cell("fail", "none of the roles is a verifier", "add a role with `kind: verifier`")
    seen = [check for check in checks if check.check == "called" and check.status == "ok"]
    required = {verifier.name for verifier in verifiers if model.is_required(project, verifier)}
    if unseen := required.difference(check.role for check in seen):
        return Cell("unknown", f"no record on this machine shows a call of `{'`, `'.join(sorted(unseen))}`")
    return Cell("ok", _details(seen)) if seen else Cell("unknown", "no record on this machine shows a call")


def _gate(project: Project, checks: list[Check]) -> Cell:
    covers = project.spec.gate.covers if project.spec else ()
    if failed := [check for check in checks if check.status == "fail"]:
        return Cell("fail", _details(failed), failed[0].help)
    if not covers:
        return Cell("none", "`gate.covers` is not set, so no file needs a verdict")
    if not any(globs.covers(covers, path) for path in project.all_files):
        return Cell(
            "fail", f"`gate.covers` ({', '.join(covers)}) matches no file", "name the folders that hold the code"
        )
    covered = next((check for check in checks if check.check == "covered"), None)
    if covered is None:
        return Cell("unknown", "the spec has errors", "run `rolegen lint` there")
    return Cell(covered.status, covered.detail, covered.help)


def _copy(spec: Spec) -> Cell:
    edited = list(edited_copies(spec))
    return _failure(edited) if edited else Cell("ok", "no shared copy was edited")


def _override(spec: Spec) -> Cell:
    """It fails if the project has changed a shared verifier, or if `gate.require` names none of them."""
    verifiers = {name: role for name, role in spec.shared_roles.items() if role.is_verifier}
    found = [
        f"the shared `{name}` is overridden: {', '.join(role.overrides)}"
        for name, role in verifiers.items()
        if role.overrides
    ]
    if verifiers and spec.gate.require and verifiers.keys().isdisjoint(spec.gate.require):
        found.append("`gate.require` names no shared verifier")
    settings = [f"the spec overrides the shared {', '.join(spec.policy_overrides)}"] if spec.policy_overrides else []
    if found:
        return Cell("fail", "; ".join(found + settings), "remove the local change, or make it in the shared repository")
    if not verifiers:
        return Cell("none", "; ".join(["no verifier is shared", *settings]))
    return Cell("ok", "; ".join(["no shared verifier is overridden", *settings]))


def _lint(folder: Workspace) -> tuple[Cell, int | None]:
    """Return what `rolegen lint` says in the folder, and its number of errors and warnings."""
    try:
        outcome = engine.lint(folder, [])
        if file := baseline.default_file(folder):
            baseline.Baseline(folder, file).subtract_from(outcome)
    except Refusal as refused:
        return _refused(refused, folder.root), None
    mistakes = sorted(outcome.mistakes, key=lambda found: -SEVERITIES.index(found.severity or "error"))
    counted = [found for found in mistakes if found.severity != "note" or outcome.fail_on == "note"]
    detail = plural(len(counted), "finding")
    if counted:
        detail += f": {', '.join(dict.fromkeys(found.rule for found in counted))}"
    if outcome.fails():
        return Cell("fail", detail, "run `rolegen lint` there"), len(counted)
    if outcome.skipped:
        return Cell("unknown", f"{detail}; not checked: {'; '.join(outcome.skipped)}"), len(counted)
    return Cell("ok", detail), len(counted)


def _other(checks: list[Check]) -> Cell:
    """Name the audit's other checks that fail. It is never `ok`, because some of them may be `unknown`."""
    if failed := [check for check in checks if check.status == "fail"]:
        names = ", ".join(dict.fromkeys(check.check for check in failed))
        return Cell("fail", f"these checks fail: {names}", "run `rolegen audit` there")
    unknown = ", ".join(dict.fromkeys(check.check for check in checks if check.status == "unknown"))
    return Cell("none", "no other check fails" + (f"; not known: {unknown}" if unknown else ""))
