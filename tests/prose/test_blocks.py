import pytest

from rolegen.prose.blocks import blocks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Steps", [("heading", "## Steps")]),
        ("<!-- generated -->", [("comment", "<!-- generated -->")]),
        ("First.\n\nSecond.", [("text", "First."), ("text", "Second.")]),
        ("| Tool | Use |\n|---|---|\n| ruff | lint |", [("table-head", "| Tool | Use |"), ("row", "| ruff | lint |")]),
        ("```yaml\n- a\n```", [("fence", "```yaml"), ("code", "- a"), ("fence", "```")]),
        ("```markdown\n- a\n```", [("fence", "```markdown"), ("item", "a"), ("fence", "```")]),
        ("**Bold** start", [("text", "**Bold** start")]),
        ("\n  \n", []),
    ],
)
def test_each_block_has_a_kind_and_a_text(text, expected):
    assert [(block.kind, block.text) for block in blocks(text)] == expected


@pytest.mark.parametrize("marker", ["-", "*", "•", "1.", "(2)", "a)", "б)", "- [ ]", "> - [x]", "✅"])
def test_a_list_marker_is_removed(marker):
    assert [(block.kind, block.text) for block in blocks(f"{marker} Tests pass")] == [("item", "Tests pass")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One line.\nAnother line.", ["One line. Another line."]),
        ("- Tests pass.\n  All of them.", ["Tests pass. All of them."]),
        ("- Tests pass on\nevery platform", ["Tests pass on every platform"]),
        ("- Тесты проходят на\nвсех платформах", ["Тесты проходят на всех платформах"]),
        ("- Tests pass\nThen stop", ["Tests pass", "Then stop"]),
        ("- Tests pass.\nthen stop", ["Tests pass.", "then stop"]),
        ("- Tests pass\n  </steps>", ["Tests pass", "</steps>"]),
        ("```\none\ntwo\n```", ["```", "one", "two", "```"]),
    ],
)
def test_which_lines_continue_a_block(text, expected):
    assert [block.text for block in blocks(text)] == expected


def test_a_block_has_its_lines_its_indent_and_the_language_of_its_fence():
    text = "Wrapped\ntext\n\n\t- item\n```Bash\nmake\n```"
    assert [(block.line, block.last, block.indent, block.language) for block in blocks(text)] == [
        (0, 1, 0, None),
        (3, 3, 4, None),
        (4, 4, 0, "bash"),
        (5, 5, 0, "bash"),
        (6, 6, 0, None),
    ]
