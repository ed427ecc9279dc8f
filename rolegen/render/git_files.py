"""The files that tell git what in `.rolegen/` to ignore, and what to fold away in a pull request."""

from rolegen.core.files import Change
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import journal
from rolegen.project import marker
from rolegen.render import schema
from rolegen.render.plan import Plan
from rolegen.spec.model import SPEC_NAMES, Spec

_IGNORE, _ATTRIBUTES = ".rolegen/.gitignore", ".rolegen/.gitattributes"
_TEXTS = {
    _IGNORE: "local/\n__pycache__/\nschema.json\n",
    _ATTRIBUTES: "guard/** linguist-generated\nreceipts/** linguist-generated\n",
}


def schema_files(workspace: Workspace) -> list[Change]:
    """Return the changes that give a new spec its schema, and keep that out of git."""
    ignore = Change(_IGNORE, None, marker.stamp(_IGNORE, _TEXTS[_IGNORE], SPEC_NAMES[0]).encode())
    return ([] if workspace.has_entry(_IGNORE) else [ignore]) + schema.schema_changes(workspace)


def plan_git_files(plan: Plan, spec: Spec, is_ejecting: bool = False) -> None:
    """Plan these files and the schema as upkeep, since no client reads them. A file that was edited is left alone."""
    has_schema = schema.FILE in spec.source.text and not is_ejecting
    is_wanted = {
        _IGNORE: spec.enforce or has_schema or spec.workspace.exists(journal.LOCAL),
        _ATTRIBUTES: spec.enforce,
    }
    own = Plan(plan.workspace, plan.source)
    for path, text in _TEXTS.items():
        if is_wanted[path]:
            own.add_file(path, text, marker.NO_INPUTS)
        else:
            own.remove_if_obsolete(path)
    edited = {finding.place.path for finding in own.blocked} | own.newer.keys()
    plan.upkeep += [change for change in own.changes if change.path not in edited]
    if has_schema:
        plan.upkeep += schema.schema_changes(spec.workspace)
