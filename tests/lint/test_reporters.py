import json

from support.samples import needs_posix


@needs_posix
def test_each_format_escapes_special_characters_from_role_files(project, monkeypatch):
    text = '---\nname: a\ndescription: "\\e[2J\\n::error::[x](y) 100%"\ntools: Read\n---\nGo.\n'
    project.write(".claude/agents/a,b\n::x.md", text)
    assert "\x1b" not in project.run("lint").out
    annotation, _ = project.run("lint", "--format", "github").out.splitlines()
    assert annotation.startswith("::warning file=.claude/agents/a%2Cb\\n%3A%3Ax.md,line=3,") and "100%25" in annotation
    (result,) = project.run("lint", "--format", "sarif").json["runs"][0]["results"]
    assert "\\[x\\]" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith("a%2Cb%0A%3A%3Ax.md")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;33m" in project.run("lint").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in project.run("lint").out


def test_json_is_one_document(project):
    project.role()
    assert json.loads(project.ok("lint", "--format", "json", "--select", "unknown-key").out) == {
        "version": 1,
        "findings": [],
    }


def test_each_sarif_rule_has_a_full_description_that_code_scanning_accepts(project):
    project.role()
    for rule in project.run("lint", "--format", "sarif").json["runs"][0]["tool"]["driver"]["rules"]:
        text = rule["fullDescription"]["text"]
        assert text.startswith(rule["shortDescription"]["text"]) and len(text) <= 1024 and not text.endswith(":")


def test_json_has_the_end_position_and_the_fix(project):
    project.role(header="tools: Read, Gerp", description="Code finder")
    by_rule = {found["rule"]: found for found in project.findings()}
    typo = by_rule["unknown-tool"]
    assert (typo["line"], typo["column"], typo["end_line"], typo["end_column"]) == (4, 14, 4, 18)
    assert typo["fix"] == {
        "safe": False,
        "edits": [{"line": 4, "column": 14, "end_line": 4, "end_column": 18, "text": "Grep"}],
    }
    assert by_rule["title-description"]["fix"] is None
