import pytest

from rolegen.prose.instructions import builds, reads, runs, writes
from rolegen.prose.sentences import sentences


@pytest.mark.parametrize(
    ("prompt", "paths"),
    [
        ("Write the report to `out/report.md`.", ["out/report.md"]),
        ("Check the diff, then create `a.md` and `b.md`.", ["a.md", "b.md"]),
        ("Create the files:\n- `a.md`\n- `b.md`", ["a.md", "b.md"]),
        ("Save your verdict to a file.", [""]),
        ("Save it to `a.md` if it is long.", ["a.md"]),
        ("Запиши отчёт в `out/report.md`.", ["out/report.md"]),
        ("Never write to `a.md`.", []),
        ("If it is long, save it to `a.md`.", []),
        ("The caller will check it and save it to `a.md`.", []),
        ("## Example\nWrite the report to `a.md`.", []),
        ("Не пиши в `a.md`.", []),
    ],
)
def test_writes(prompt, paths):
    assert [order.subject for order in writes(sentences(prompt))] == paths


@pytest.mark.parametrize(
    ("prompt", "commands"),
    [
        ("Run `pytest -q`.", ["pytest -q"]),
        ("You must run `make lint` and `make test`.", ["make lint"]),
        ("Run the tests.", [""]),
        ("Run these commands:\n```sh\nmake lint\nmake test\n```", ["make lint"]),
        ("Запусти `pytest`.", ["pytest"]),
        ("Run these checks:\n- naming\n- spelling", []),
        ("Never run `git push`.", []),
        ("Ask the user to run `make`.", []),
        ("If the build fails:\n- Run `make clean`.", []),
        ("Если нужно, запусти `pytest`.", []),
    ],
)
def test_runs(prompt, commands):
    assert [order.subject for order in runs(sentences(prompt))] == commands


@pytest.mark.parametrize(
    ("prompt", "paths"),
    [
        ("First read `AGENTS.md` and `docs/style.md`.", ["AGENTS.md", "docs/style.md"]),
        ("Use the checklist in docs/done.md.", ["docs/done.md"]),
        ("Check the diff against [the guide](docs/guide.md).", ["docs/guide.md"]),
        ("Open these files:\n- `a.md`\n- `b.md`, if present", ["a.md"]),
        ("Прочитай `AGENTS.md`.", ["AGENTS.md"]),
        ("Read `a.md` if it exists.", []),
        ("Do not read `a.md`.", []),
        ("The notes are in `a.md`.", []),
        ("Прочитай `a.md` при наличии.", []),
    ],
)
def test_reads(prompt, paths):
    assert [order.subject for order in reads(sentences(prompt))] == paths


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Implement the task.", True),
        ("Find the bug, then fix it.", True),
        ("Исправь ошибку.", True),
        ("Write a report.", False),
        ("Never fix the code.", False),
        ("If asked, fix the code.", False),
        ("Не исправляй ошибки.", False),
    ],
)
def test_builds(prompt, expected):
    assert builds(sentences(prompt)) is expected
