import pytest

from rolegen.prose.points import checklists, points


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Tests pass\n1. Тесты проходят", [("item", "Tests pass"), ("item", "Тесты проходят")]),
        ("| # | Check | Tool |\n|---|---|---|\n| 1 | Lint | ruff |", [("row", "Lint ruff")]),
        ("```sh\n# Build\n$ make all # slow\n```", [("command", "`make all`")]),
        ("```sh\npytest \\\n  -q\n```", [("command", "`pytest -q`")]),
        ("```\nmake all\nBuild finished\n```", [("command", "`make all`")]),
        ("```python\nmake = 1\n```", []),
        ("# Title\nA paragraph.", []),
    ],
)
def test_points_are_items_rows_and_commands(text, expected):
    assert [(point.form, point.text) for point in points(text)] == expected


@pytest.mark.parametrize(
    ("text", "body", "lines"),
    [
        ("Intro\n\n- Tests pass\n  everywhere", "Tests pass everywhere", (2, 3)),
        ("| Lint | ruff |", "| Lint | ruff |", (0, 0)),
        ("```sh\n$ pytest \\\n  -q\n```", "$ pytest -q", (1, 2)),
    ],
)
def test_a_point_has_its_original_text_and_its_lines(text, body, lines):
    [point] = points(text)
    assert point.body == body
    assert (point.line, point.last) == lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- All tests pass", True),
        ("- Все тесты проходят", True),
        ("- No secrets", True),
        ("```sh\nmake lint\n```", True),
        ("- Error handling", False),
        ("- `pytest`", False),
        ("```sh\ngit status --short\n```", False),
    ],
)
def test_is_distinctive(text, expected):
    [point] = points(text)
    assert point.is_distinctive is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\n\n- b", [["a", "b"]]),
        ("- a\n- b\n\nText.\n\n- c\n- d", [["a", "b"], ["c", "d"]]),
        ("- a\n  - b\n  - c\n- d", [["a", "b", "c", "d"], ["a", "d"], ["b", "c"]]),
        ("- a\n  ```sh\n  make\n  tox\n  ```\n- b", [["a", "b"], ["`make`", "`tox`"]]),
        ("- a\n## Next\n- b", []),
    ],
)
def test_checklists_are_groups_of_two_or_more_points(text, expected):
    assert [[point.text for point in group] for group in checklists(points(text))] == expected
