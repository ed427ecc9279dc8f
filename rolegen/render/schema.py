"""The spec's JSON Schema, and the git-ignored copy of it that editors use without a network."""

from rolegen.core.files import Change, real_path
from rolegen.core.jsontext import formatted
from rolegen.core.workspace import Workspace
from rolegen.spec import definition
from rolegen.spec.shapes import Schema

FILE = ".rolegen/schema.json"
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


def schema_changes(workspace: Workspace) -> list[Change]:
    """Return the change that writes the copy, or nothing if it is up to date."""
    path, text = real_path(workspace, FILE), schema_text().encode()
    old = workspace.try_bytes(path)
    is_current = b"".join((old or b"").split()) == b"".join(text.split())  # a formatter may have run
    return [] if is_current else [Change(path, old, text)]
