import pytest

from rolegen.prose.analysis import PATH_LIKE, is_literal, reference


@pytest.mark.parametrize(
    ("written", "path", "anchor", "name"),
    [
        ("./docs/style.md", "docs/style.md", "", "style.md"),
        ("docs/style.md#code%20style", "docs/style.md", "code style", "style.md"),
        ("src/app.py:12", "src/app.py", "", "app.py"),
        ("src/app.py:L10-20", "src/app.py", "", "app.py"),
        ("tests/test_app.py::test_start", "tests/test_app.py", "", "test_app.py"),
        ("src/api/", "src/api/", "", "api"),
    ],
)
def test_reference_separates_the_path_from_what_follows_it(written, path, anchor, name):
    found = reference(written)
    assert (found.path, found.anchor, found.name) == (path, anchor, name)


@pytest.mark.parametrize("written", ["README.md", "docs/style.md#names", "доки/стиль.md"])
def test_a_fixed_path_is_literal(written):
    assert is_literal(reference(written).path)


@pytest.mark.parametrize(
    "written",
    ["src/*.py", "docs/<task>.md", "$DIR/a.md", "taskN.md", "YYYY-MM.md", "path/to/a.py", "OUTPUT/a.md", "~/a", "/a"],
)
def test_a_glob_a_placeholder_or_an_outside_path_is_not_literal(written):
    assert not is_literal(reference(written).path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open `src/app.py` and .env first", ["src/app.py", ".env"]),
        ("Открой docs/стиль.md сейчас", ["docs/стиль.md"]),
        ("Test and/or lint", ["and/or"]),
        ("See https://example.com/a.md", []),
        ("Stop. Then report.", []),
    ],
)
def test_path_like_finds_anything_that_could_be_a_path(text, expected):
    assert PATH_LIKE.findall(text) == expected
