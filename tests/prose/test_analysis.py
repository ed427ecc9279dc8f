import pytest

from rolegen.core.cache import Cache
from rolegen.prose.analysis import analyse_prompt, scope


def test_a_reading_has_the_instructions_and_every_path():
    found = analyse_prompt("Read `a.md`. Run `make`. Write the report to `b.md`. Never open `c.md`.")
    assert [order.subject for order in found.reads] == ["a.md"]
    assert [order.subject for order in found.runs] == ["make"]
    assert [order.subject for order in found.writes] == ["b.md"]
    assert found.paths == ["a.md", "b.md", "c.md"]


def test_a_prompt_is_analysed_once():
    with Cache().active():
        assert analyse_prompt("Run `make`.") is analyse_prompt("Run `make`.")


@pytest.mark.parametrize(
    ("prompt", "description", "paths", "is_limit"),
    [
        ("Write only in `src/`.", "Writes only in `docs/`.", ("src/",), True),
        ("Save the report to `out.md`.", "Writes only in `docs/`.", ("docs/",), True),
        ("Save the report to `out.md`.", "", ("out.md",), False),
        ("Сохрани отчёт в `out.md`.", "", ("out.md",), False),
        ("Implement the task. Save the report to `out.md`.", "", (), False),
        ("Update `CHANGELOG.md`.", "", (), False),
    ],
)
def test_the_zone_is_the_prompts_limit_then_the_descriptions_then_the_outputs(prompt, description, paths, is_limit):
    found = scope(prompt, description)
    assert (found.paths, found.is_limit) == (paths, is_limit)


@pytest.mark.parametrize(
    ("prompt", "description", "expected"),
    [
        ("You are read-only.", "", True),
        ("Find the bug.", "Read-only.", True),
        ("You are read-only. Save the report to `out.md`.", "", False),
        ("Find the bug.", "", False),
    ],
)
def test_a_read_only_statement_counts_only_if_there_is_no_zone(prompt, description, expected):
    assert (scope(prompt, description).nothing is not None) is expected
