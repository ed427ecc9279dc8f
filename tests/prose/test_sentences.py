import pytest

from rolegen.prose.sentences import is_command, is_path, sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Look. Then report; be brief.", [(0, "Look."), (0, "Then report;"), (0, "be brief.")]),
        ("Посмотри.\nПотом ответь.", [(0, "Посмотри."), (1, "Потом ответь.")]),
        ("A wrapped\nsentence.", [(0, "A wrapped sentence.")]),
        ("Use a linter, e.g. ruff.", [(0, "Use a linter, e.g. ruff.")]),
        ("Run `cd a; make`.", [(0, "Run `cd a; make`.")]),
        ("# Steps\n- Look", [(0, "Steps"), (1, "Look")]),
        ("<!-- Hidden. -->\n```\nCode.\n```", []),
    ],
)
def test_text_is_split_into_sentences_with_their_lines(text, expected):
    assert [(sentence.line, sentence.text) for sentence in sentences(text)] == expected


@pytest.mark.parametrize(
    ("text", "shape", "paths", "commands"),
    [
        ("Run `make` in `src/`", "run ¤ in §", ["src/"], ["make"]),
        ("Read [the guide](docs/guide.md) and @AGENTS.md", "read § and §", ["docs/guide.md", "AGENTS.md"], []),
        ("**Don’t** call `parse`", "don't call parse", [], []),
        ("Use Node.js and/or Deno", "use node.js and/or deno", [], []),
        ("Запиши отчёт в out.md", "запиши отчет в §", ["out.md"], []),
    ],
)
def test_the_shape_has_placeholders_for_paths_and_commands(text, shape, paths, commands):
    [sentence] = sentences(text)
    assert (sentence.shape, sentence.paths, sentence.commands) == (shape, paths, commands)


def test_paths_between_takes_offsets_of_the_shape():
    [sentence] = sentences("Copy `a.md` to `b.md`")
    middle = sentence.shape.index("to")
    assert sentence.paths_between(0, middle) == ["a.md"]
    assert sentence.paths_between(middle) == ["b.md"]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("Check:\n- names. Be strict.\n- tests", ["names.", "tests"]),
        ("## Checks\n- names\n- tests", ["names", "tests"]),
        ("Run:\n```sh\n# build\nmake\n```", ["make"]),
        ("Check:\n- names\n\nA new paragraph.\n- tests", ["names"]),
        ("Check.\n- names", []),
    ],
)
def test_a_heading_or_a_colon_introduces_items(text, items):
    first = sentences(text)[0]
    assert [item.text for item in first.items] == items
    assert all(item.lead is first for item in first.items)


def test_a_sentence_has_the_nearest_heading():
    last = sentences("# Role\n## First Steps\nLook.\n\nReport.")[-1]
    assert last.heading == "first steps"


@pytest.mark.parametrize(
    ("text", "if_quoted", "if_unquoted"),
    [
        ("README.md", True, True),
        ("src/app.js:12", True, True),
        ("src/", True, True),
        ("src/**", True, True),
        ("src/api", True, False),
        ("Node.js", True, False),
        ("os.path", False, False),
        ("/review", False, False),
        ("https://example.com/a.md", False, False),
        ("cat a.md", False, False),
    ],
)
def test_is_path(text, if_quoted, if_unquoted):
    assert is_path(text, quoted=True) is if_quoted
    assert is_path(text, quoted=False) is if_unquoted


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pytest", True),
        ("npm run lint", True),
        ("./gradlew", True),
        ("./scripts/build.sh", True),
        ("./scripts/build --fast", True),
        ("./docs/a.md", False),
        ("frobnicate --all", False),
    ],
)
def test_is_command(text, expected):
    assert is_command(text) is expected
