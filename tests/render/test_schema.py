"""The spec's JSON Schema."""

import jsonschema
import pytest
import yaml


@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify"])
def test_the_schema_accepts_what_init_writes(project, preset):
    project.ok("init", "--preset", preset)
    schema, spec = project.ok("schema").json, yaml.safe_load(project.read("rolegen.yaml"))
    assert project.read("rolegen.yaml").startswith("# yaml-language-server: $schema=.rolegen/local/schema.json\n")
    assert project.read(".rolegen/local/schema.json") == project.ok("schema").out
    jsonschema.validate(spec, schema)
    next(iter(spec["roles"].values()))["shell"] = "no"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(spec, schema)


def test_the_schema_is_kept_current_and_out_of_git_and_the_guard_is_marked_as_generated(project):
    project.ok("init")
    project.ok("render")
    project.commit()
    assert ".rolegen/local/schema.json" not in project.git("ls-files")
    project.git("clean", "-fdxq")
    project.ok("render", "--check")
    project.ok("render")
    assert project.read(".rolegen/local/schema.json") == project.ok("schema").out and not project.git(
        "status", "--short"
    )
    paths = (".rolegen/guard/run.py", ".rolegen/receipts/a.json", ".rolegen/zones.json")
    marks = [line.split()[-1] for line in project.git("check-attr", "linguist-generated", *paths).split("\n")]
    assert marks == ["set", "set", "unspecified"]
