"""Each sample mentions the file `a.md`."""

import pytest

from rolegen.prose.mention_context import MentionContext, mention_context


def stance_in(text):
    start = text.index("a.md")
    return mention_context(text, start, start + len("a.md"))


def true_properties(text):
    found = stance_in(text)
    return [
        name
        for name in ("is_example", "is_obsolete_or_forbidden", "may_not_exist", "is_created")
        if getattr(found, name)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Read `a.md`.",
        "Прочитай `a.md`.",
        "Never edit `a.md`.",
        "Не трогай `a.md`.",
        "The wiki is deprecated. Read `a.md`.",
        "Read `legacy/notes.md` and `a.md`.",
        "## Examples\nText.\n## Steps\nRead `a.md`.",
        "# Legacy expert\n## Steps\nRead `a.md`.",
        "## Response format\nFollow `a.md`.",
    ],
)
def test_a_plain_mention_is_relied_on(text):
    assert true_properties(text) == []
    assert stance_in(text).is_relied_on


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Pick a file, e.g. `a.md`.", "is_example"),
        ("Возьми файл, например `a.md`.", "is_example"),
        ("Some samples:\n- `a.md`", "is_example"),
        ("## Examples\n### First\nRead `a.md`.", "is_example"),
        ("Reply in this format:\n```\nFile: a.md\n```", "is_example"),
        ("`a.md` is deprecated.", "is_obsolete_or_forbidden"),
        ("Never use `a.md`.", "is_obsolete_or_forbidden"),
        ("Файл `a.md` удалён.", "is_obsolete_or_forbidden"),
        ("Read `a.md`\nif it exists.", "may_not_exist"),
        ("Look for `a.md`.", "may_not_exist"),
        ("Прочитай `a.md` при наличии.", "may_not_exist"),
    ],
)
def test_an_example_or_an_obsolete_or_optional_file_is_not_relied_on(text, reason):
    assert true_properties(text) == [reason]
    assert not stance_in(text).is_relied_on


@pytest.mark.parametrize(
    "text",
    [
        "Create `a.md`.",
        "Run `touch a.md`.",
        "Run `date > a.md`.",
        "## Deliverables\n- `a.md`",
        "Сохрани итог в `a.md`.",
    ],
)
def test_a_file_that_the_role_creates_is_made_and_still_relied_on(text):
    assert true_properties(text) == ["is_created"]
    assert stance_in(text).is_relied_on


def test_a_stance_has_the_words_around_the_mention():
    text = "## Setup\n### Files\nBe quick. Do this:\n- Wait. Open a.md now. Then stop."
    assert stance_in(text) == MentionContext(
        before="open ", after=" now", lead="do this:", heading="### files\n## setup", language=None
    )
