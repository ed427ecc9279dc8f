"""A command that writes the spec changes only what was asked for."""

import pytest
import yaml
from support.samples import DONE

from rolegen.core.findings import Refusal
from rolegen.importer.document import with_values

ANCHORED = """\
targets: [claude]
roles:
  backend: &base
    description: Use when a task in the service is ready.
    write: service/**
    claude: {maxTurns: 10}
    prompt: Build it.
  frontend:
    INHERIT
    description: Use when a task in the web client is ready.
"""


@pytest.mark.parametrize("inherit", ["<<: *base", "extends: backend"])
def test_an_edit_of_the_child_does_not_reach_the_parent(project, inherit):
    project.render(ANCHORED.replace("INHERIT", inherit))
    backend = project.read(".claude/agents/backend.md")
    project.edit(".claude/agents/frontend.md", "maxTurns: 10", "maxTurns: 10\npermissionMode: bypassPermissions")
    project.ok("import", "--update")
    project.ok("render")
    assert (
        "bypass" in project.read(".claude/agents/frontend.md") and project.read(".claude/agents/backend.md") == backend
    )


@pytest.mark.parametrize("inherit", ["<<: *base", "extends: backend"])
@pytest.mark.parametrize("new", [("maxTurns: 10", "permissionMode: bypassPermissions"), ("Build it.", "Push it.")])
def test_an_edit_of_the_parent_that_would_reach_the_child_is_refused(project, inherit, new):
    project.render(ANCHORED.replace("INHERIT", inherit))
    project.edit(".claude/agents/backend.md", *new)
    before, result = project.snapshot(), project.run("import", "--update")
    assert result.code == 2 and "frontend" in result.err and project.snapshot() == before


@pytest.mark.parametrize(
    "role",
    [
        "  scout:\n    description: # keep this short\n      Use it.\n\n    write: none\n    prompt: Go.\n",
        "  scout: {description: Use when a job fails., write: none,\n    prompt: Go.} # keep this short\n",
        "  'scout':\n    prompt: |\n      # T\n      Go.\n    write:\n    - a/**\n    description:  'A'\n",
        "    scout:\n        write: none\n        description: Use.\n        prompt: >-\n            Go.\n",
    ],
)
@pytest.mark.parametrize("end", ["", "\n# The end.\nenforce: false\n", "...\n"])
def test_import_only_adds_lines_to_a_spec(project, role, end):
    start = f"---\n# Ours.\ntargets: [ claude ]\nroles:\n{role}"
    project.render(start + end)
    project.role("dev", "Build it.")
    project.ok("import")
    spec = project.read("rolegen.yaml")
    assert spec.startswith(start) and spec.endswith(end) and yaml.safe_load(spec)["roles"]["dev"]["description"] == DONE


def test_a_comment_stays_above_its_role_when_the_one_before_gains_keys(project):
    project.write("src/a.py", "A = 1\n")
    role = "    description: Use when asked.\n    write: none\n    shell: true\n    prompt: Go.\n"
    project.render(f"defaults:\n  claude: {{tools: Read}}\nroles:\n  checker:\n{role}  # Cheap.\n  lister:\n{role}")
    project.ok("init", "--verifier", "checker")
    assert "\n  # Cheap.\n  lister:\n" in project.read("rolegen.yaml")


def test_a_spec_that_is_written_like_json_can_be_edited():
    assert yaml.safe_load(with_values('# Ours.\n{"a": {"b": 1}}\n', {("a", "c"): "x: y"})) == {
        "a": {"b": 1, "c": "x: y"}
    }


def test_replacing_a_value_that_an_alias_needs_is_refused():
    with pytest.raises(Refusal, match="anchor"):
        with_values("a: &list [1]\nb: *list\n", {("a",): [2]})


@pytest.mark.parametrize("value", ["2024-01-31", "yes", '"yes"', "1e3", "[2024-01-31, 'no']", "0.00001", "null"])
def test_a_header_value_keeps_its_type_for_every_parser(project, value):
    project.role(header=f"since: {value}")
    project.ok("import")
    project.ok("render")
    header = yaml.safe_load(project.read(".claude/agents/scout.md").split("---")[1])
    assert header["since"] == yaml.safe_load(value)


@pytest.mark.parametrize("obstacle", ["prompts/system.txt", "prompts", ".gitignore"])
def test_prompts_do_not_go_into_a_folder_that_is_ignored_or_has_another_use(project, obstacle):
    project.write(obstacle, "prompts/\n")
    project.role(body="A line.\n" * 30)
    project.commit()
    project.ok("import")
    assert "prompt_file: role-prompts/scout.md" in project.read("rolegen.yaml")


@pytest.mark.parametrize(
    ("preset", "lang"), [("starter", "en"), ("gate", "en"), ("verify", "ru"), ("playbook", "en"), ("verify", "en")]
)
def test_sections_of_ejected_roles_become_keys_again(project, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    project.ok("eject")
    before = {path: data for path, data in project.snapshot().items() if "/agents/" in path}
    project.write("rolegen.yaml", f"lang: {lang}\n")
    project.ok("import")
    assert "## " not in project.read("rolegen.yaml") and "as_written:" not in project.read("rolegen.yaml")
    project.ok("render")
    project.ok("eject")
    assert {path: data for path, data in project.snapshot().items() if "/agents/" in path} == before


def test_a_zone_in_an_imported_prompt_that_the_spec_contradicts_is_reported(project):
    project.role("writer", "Write only `docs/api/`.", "")
    project.ok("import")
    assert project.findings("missing-write-scope") == []
    project.edit("rolegen.yaml", "write: [docs/api/**]", "write: site/**")
    assert "the prompt limits `writer` to `docs/api/" in project.ok("render").err
    assert [found["severity"] for found in project.findings("missing-write-scope")] == ["warning"]


@pytest.mark.parametrize(
    ("description", "header", "body", "document"),
    [
        ("Perform small inventories of the logs.", "tools: Read", "List them.", "| Inventories | `log-scout` |"),
        ("Use when a task is ready.", "", "Build it.", ""),
        ("Use when a task is ready.", "tools: Read", "Run the checks if there are any.", ""),
        ("Log reader", "tools: Read", "List them.", ""),
    ],
)
def test_import_changes_the_severity_of_no_finding(project, description, header, body, document):
    project.role("log-scout", body, header, description)
    project.write("docs/ways.md", document)
    before = {(found["rule"], found["severity"]) for found in project.findings() if found["rule"] != "unenforced-scope"}
    project.ok("import")
    project.ok("render")
    assert {(found["rule"], found["severity"]) for found in project.findings()} == before
