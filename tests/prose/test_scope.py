import pytest

from rolegen.prose.scope import Scope, as_glob, stated_scope


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Write only in `docs/` and `README.md`.", ("docs/", "README.md")),
        ("Never edit anything outside `src/`.", ("src/",)),
        ("Keep your changes within `web/`.", ("web/",)),
        ("You own:\n- `api/`\n- `db/`", ("api/", "db/")),
        ("Write only in `docs/`, for example `docs/a.md`.", ("docs/",)),
        ("Write only in `docs/`. You own `src/`.", ("docs/",)),
        ("Пиши только в `docs/`.", ("docs/",)),
        # The place is described, and has no path
        ("Edit only the files named in the task.", ()),
        ("Меняй только файлы, указанные в задаче.", ()),
    ],
)
def test_the_first_limit_on_writing_gives_the_zone(text, paths):
    found = stated_scope(text)
    assert found.zone is not None
    assert found.is_limit
    assert found.paths == paths


@pytest.mark.parametrize(
    "text",
    ["You are read-only.", "Never modify files.", "Make no changes.", "Ничего не меняй.", "Только для чтения."],
)
def test_a_read_only_statement(text):
    found = stated_scope(f"Find the bug. {text}")
    assert found.zone is None
    assert found.nothing.text == text


@pytest.mark.parametrize(
    "text",
    [
        "Write only clear sentences.",
        "Read only `docs/`.",
        "Write only after reading `docs/style.md`.",
        "Do not assume you own `src/`.",
        "Save the report to `out.md`.",
        "Never modify files, unless asked.",
        "Never modify the tests.",
        "Пиши только по делу.",
        "Ничего не меняй, если не просят.",
    ],
)
def test_text_that_states_no_scope(text):
    assert stated_scope(text) == Scope()


@pytest.mark.parametrize(
    ("path", "glob"),
    [
        ("./README.md", "README.md"),
        ("src/", "src/**"),
        ("./", "**"),
        ("docs/review-<task>.md", "docs/review-*.md"),
        ("out/${ID}/[name].md", "out/*/*.md"),
        ("src/*.{js,ts}", "src/*.{js,ts}"),
    ],
)
def test_as_glob(path, glob):
    assert as_glob(path) == glob


def test_a_bold_sentence_that_ends_in_a_path_does_not_run_into_the_next():
    text = "- **Your ONLY write is `out/verify.json`.** Never edit `site/**`,\n  `lib/**`, or any page."
    assert list(stated_scope(text).paths) == ["out/verify.json"]
