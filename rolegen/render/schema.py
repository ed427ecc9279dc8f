"""The spec's JSON Schema, and the copy of it that editors find with no network."""

from rolegen.core.files import Change, real_path
from rolegen.core.jsontext import formatted
from rolegen.core.workspace import Workspace
from rolegen.spec import definition
from rolegen.spec.shapes import Schema

FILE = ".rolegen/schema.json"
MODELINE = f"# yaml-language-server: $schema={FILE}\n"
# What a role must have when it inherits nothing.
_COMPLETE: Schema = {
    "if": {"required": ["extends"]},
    "else": {"required": list(definition.REQUIRED), "oneOf": [{"required": ["prompt"]}, {"required": ["prompt_file"]}]},
}


def schema_text(single_role: bool = False) -> str:
    if single_role:
        title, body = "A rolegen role", definition.ROLE_FILE.schema() | _COMPLETE
    else:
        title, body = "A rolegen spec", definition.SPEC.schema()
        body |= {
            "if": {"required": ["defaults"]},
            "else": {"properties": {"roles": {"additionalProperties": _COMPLETE}}},
        }
    return formatted({"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **body})


def schema_changes(workspace: Workspace) -> list[Change]:
    if workspace.has_entry(FILE):
        return []
    return [Change(real_path(workspace, FILE), None, schema_text().encode())]
