"""The files beside the spec that serve editors and git: the JSON Schema, `.gitignore` and `.gitattributes`."""

from rolegen.core.files import Change, real_path
from rolegen.core.jsontext import formatted
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel import journal
from rolegen.project import marker
from rolegen.render.plan import Plan
from rolegen.spec import definition
from rolegen.spec.model import SPEC_NAMES, Spec
from rolegen.spec.shapes import Schema

# The spec's JSON Schema, and the git-ignored copy of it that editors use without a network.

FILE = f"{journal.LOCAL}/schema.json"
# The folder ignores itself, so that its files are not committed from a branch that has no `.rolegen/.gitignore`.
_LOCAL_IGNORE = f"{journal.LOCAL}/.gitignore"
_EARLIER_FILE = ".rolegen/schema.json"
"""For earlier releases: the path in the specs that they wrote."""
# The first line of a new spec. It tells editors where the schema is.
MODELINE = f"# yaml-language-server: $schema={FILE}\n"
# The keys that a role must have unless it extends another role.
_REQUIRED_KEYS: Schema = {
    "if": {"required": ["extends"]},
    "else": {"required": list(definition.REQUIRED), "oneOf": [{"required": ["prompt"]}, {"required": ["prompt_file"]}]},
}


def schema_text(single_role: bool = False) -> str:
    """Return the JSON Schema of a spec, or with `single_role` that of a file that defines one role."""
    if single_role:
        title, body = "A rolegen role", definition.ROLE_FILE.schema() | _REQUIRED_KEYS
    else:
        title, body = "A rolegen spec", definition.SPEC.schema()
        body |= {  # A spec with `defaults` may supply the required keys there.
            "if": {"required": ["defaults"]},
            "else": {"properties": {"roles": {"additionalProperties": _REQUIRED_KEYS}}},
        }
    return formatted({"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **body})


def _schema_changes(workspace: Workspace, file: str, is_wanted: bool = True) -> list[Change]:
    """Return the changes that write the copy, unless it is up to date, or that remove it."""
    changes = []
    for name, text in {**({_LOCAL_IGNORE: "*\n"} if file == FILE else {}), file: schema_text()}.items():
        path = real_path(workspace, name)
        old, new = workspace.try_bytes(path), text.encode() if is_wanted else None
        if b"".join((old or b"").split()) != b"".join((new or b"").split()):  # a formatter may have run
            changes.append(Change(path, old, new))
    return changes


# The files that tell git what in `.rolegen/` to ignore, and what to fold away in a pull request.

_IGNORE, _ATTRIBUTES = ".rolegen/.gitignore", ".rolegen/.gitattributes"
_TEXTS = {
    # A project may ignore `*.json`, but the zones and the receipts must be committed.
    _IGNORE: "!/*.json\n!/receipts/*.json\nlocal/\n__pycache__/\nschema.json\n",
    _ATTRIBUTES: "guard/** linguist-generated\nreceipts/** linguist-generated\n",
}


def schema_files(workspace: Workspace) -> list[Change]:
    """Return the changes that give a new spec its schema, and keep that out of git."""
    ignore = Change(_IGNORE, None, marker.stamp(_IGNORE, _TEXTS[_IGNORE], SPEC_NAMES[0]).encode())
    return ([] if workspace.has_entry(_IGNORE) else [ignore]) + _schema_changes(workspace, FILE)


def plan_git_files(plan: Plan, spec: Spec, is_ejecting: bool = False) -> None:
    """Plan these files and the schema as upkeep, since no client reads them. A file that was edited is left alone."""
    schemas = [file for file in (FILE, _EARLIER_FILE) if file in spec.source.text]
    has_schema = bool(schemas) and not is_ejecting
    is_wanted = {
        _IGNORE: spec.enforce or has_schema or spec.workspace.exists(f"{journal.LOCAL}/{journal.NAME}"),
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
    for file in schemas:
        changes = _schema_changes(spec.workspace, file, not is_ejecting)
        plan.upkeep += [change for change in changes if change.new or change.path != FILE]  # `eject` removes that
