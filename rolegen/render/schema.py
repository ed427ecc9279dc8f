"""The spec's JSON Schema, and the copy of it that editors find with no network."""

import json
import os
from pathlib import Path

from rolegen.core.files import Change, real_path
from rolegen.spec import definition

FILE = ".rolegen/schema.json"
MODELINE = f"# yaml-language-server: $schema={FILE}\n"


def schema_text(single_role: bool = False) -> str:
    role = (definition.ROLE_FILE if single_role else definition.ROLE).schema()
    role["oneOf"] = [{"required": ["prompt"]}, {"required": ["prompt_file"]}]
    body = role if single_role else definition.SPEC.schema()
    if not single_role:
        body["properties"]["roles"]["additionalProperties"] = role
    title = "A rolegen role" if single_role else "A rolegen spec"
    return json.dumps({"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **body}, indent=1) + "\n"


def schema_changes(root: Path) -> list[Change]:
    return [] if os.path.lexists(root / FILE) else [Change(real_path(root, FILE), None, schema_text().encode())]
