"""The spec's JSON Schema."""

import jsonschema
import pytest
import yaml


@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify"])
def test_the_schema_accepts_what_init_writes(project, preset):
    project.ok("init", "--preset", preset)
    schema, spec = project.ok("schema").json, yaml.safe_load(project.read("rolegen.yaml"))
    assert project.read("rolegen.yaml").startswith("# yaml-language-server: $schema=.rolegen/schema.json\n")
    assert project.read(".rolegen/schema.json") == project.ok("schema").out
    jsonschema.validate(spec, schema)
    next(iter(spec["roles"].values()))["shell"] = "no"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(spec, schema)
