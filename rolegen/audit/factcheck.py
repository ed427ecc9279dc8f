"""Check which roles are due for a fact check, in a project that has run one."""

from rolegen.audit.model import EVERY_CLIENT, Check
from rolegen.core.findings import plural
from rolegen.core.workspace import PublicWorkspace
from rolegen.lint.claims.due import Readings
from rolegen.lint.claims.store import FOLDER, Store
from rolegen.project.discover import discover
from rolegen.project.model import Project


def factcheck_checks(project: Project) -> list[Check]:
    if not project.workspace.is_folder(FOLDER):
        return []
    # The audit also reads private files, and factcheck does not.
    due = Readings(discover([], PublicWorkspace(project.workspace))[0]).due(Store(project.workspace))
    if not due:
        return [Check("factcheck", EVERY_CLIENT, None, "ok", "no role has changed since its fact check")]
    detail = f"{plural(len(due), 'role')} due for a fact check: {', '.join(due)}"
    return [Check("factcheck", EVERY_CLIENT, None, "unknown", detail, "run `rolegen factcheck`", {"due": due})]
