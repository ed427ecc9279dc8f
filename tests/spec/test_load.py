"""Reading a spec: the errors that it reports, and the encodings that it accepts."""

import codecs

import pytest
from support.samples import GATE


@pytest.mark.parametrize(
    ("old", "new", "line_and_column", "expected_text"),
    [
        ("prompt: Look.", "prompt: Look.\n    shel: true", "16:5", "did you mean `shell`?"),
        ("prompt: Look.", "prompt: Look.\n    shell: no", "16:12", "`shell: no` must be `false`"),
        ("write: none", "write: *.py", "14:", "quote this glob"),
        ("write: none", "write: [src/**, **/*.py]", "14:", "quote this glob"),
        ("write: none", "write: {a,b}/*.py", "14:", "quote this glob"),
        ("write: none", "write: !src/**", "14:", "quote this glob"),
        ("write: none", "write: [src/**, !src/gen/**]", "14:", "quote this glob"),
        ("write: none", "write: nothing", "14:12", "did you mean `none`?"),
        ("write: none", "write: ../up/**", "14:12", "not inside the project"),
        ("    write: none\n", "", "12:3", "has no `write`"),
        ("where something is.", "this: that", "13:", "put the value in quotes"),
        ("where something is.", "ticket #12", "13:18", "YAML drops `#12`"),
        (
            "description: Use when you need to know where something is.",
            'description: "a\\eb"',
            "13:18",
            "U+001B",
        ),
        ("prompt: Look.", "prompt_file: gone.md", "15:18", "does not exist"),
        ("prompt: Look.", "prompt: Look.\n    model: opus", "16:12", "model: {claude: opus}"),
        ("prompt: Look.", "prompt: Look.\n    claude: {tools: [Write]}", "16:21", "contradicts `write: none`"),
        ("prompt: Look.", "prompt: Look.\n    codex: {color: red}", "16:20", "Codex would drop the role"),
        (
            "prompt: Check it.",
            "prompt: Check it.\n    cursor: {readonly: true}",
            "12:24",
            "from writing in its zone",
        ),
        ("write: none", "write: docs/*-x.md\n    kind: verifier", "", "verdict files of"),
        ("write: docs/review-*.md", "write: [a/*.md, b/*.md]", "10:12", "where `verifier` puts its verdict"),
        ("  scout:", "  executor:", "12:3", "given twice"),
        ("    prompt: Look.", "\tprompt: Look.", "15:1", "tab"),
        ("version: 1", "version: 2", "1:10", "upgrade rolegen"),
        ("version: 1", "include: roles/*.yaml", "1:10", "matches no file"),
    ],
)
def test_an_error_shows_its_position_the_source_line_and_an_explanation(
    project, old, new, line_and_column, expected_text
):
    project.write("rolegen.yaml", GATE.replace(old, new).encode())
    result = project.run("render")
    assert result.code == 2
    assert f"rolegen.yaml:{line_and_column}" in result.err and expected_text in result.err and " | " in result.err
    assert list(project.snapshot()) == ["rolegen.yaml"]


def test_all_errors_are_reported_in_one_run(project):
    spec = GATE.replace("write: none", "write: *.py").replace("kind:", "knd:") + "targets: [claud]\n"
    project.write("rolegen.yaml", spec)
    assert project.run("render").err.count("error:") == 3


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + GATE.encode(),
        GATE.encode("utf-16"),
        GATE.replace("\n", "  \r\n").encode(),
        b"x-none: &none {write: none}\n" + GATE.replace("write: none", "<<: *none").encode(),
    ],
)
def test_encoding_line_ends_and_yaml_anchors_do_not_change_the_output(project, data):
    project.render()
    project.write("rolegen.yaml", data)
    project.ok("render", "--check")
