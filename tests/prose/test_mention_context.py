"""Each sample mentions the file `a.md`."""

import pytest

from rolegen.prose.mention_context import MentionContext, mention_context


def context_in(text):
    start = text.index("a.md")
    return mention_context(text, start, start + len("a.md"))


@pytest.mark.parametrize(
    "text",
    [
        "Read `a.md`.",
        "Прочитай `a.md`.",
        "Never edit `a.md`.",
        "Не трогай `a.md`.",
        "Старайся читать `a.md`.",
        "The wiki is deprecated. Read `a.md`.",
        "Read `legacy/notes.md` and `a.md`.",
        "## Examples\nText.\n## Steps\nRead `a.md`.",
        "# Legacy expert\n## Steps\nRead `a.md`.",
        "## Response format\nFollow `a.md`.",
        "Check that `a.md` was updated.",
        "Make sure there is no regression in `a.md`.",
        "## Writing tests\nCompare each with `a.md`.",
        "Write tests for `a.md`.",
        "Do not skip `a.md`.",
        "Check that no entry was removed from `a.md`.",
        "You may need `a.md` later.",
        "Pick a topic (e.g. billing) and read `a.md`.",
    ],
)
def test_everyday_words_raise_no_doubt(text):
    assert context_in(text).doubt is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Pick a file, e.g. `a.md`.", "example"),
        ("Возьми файл, например `a.md`.", "example"),
        ("Some samples:\n- `a.md`", "example"),
        ("## Examples\n### First\nRead `a.md`.", "examples"),
        ("Reply in this format:\n```\nFile: a.md\n```", "sample reply"),
        ("`a.md` is deprecated.", "obsolete"),
        ("This replaces `b.md` and `a.md`.", "obsolete"),
        ("We moved away from `a.md`.", "obsolete"),
        ("Файл `a.md` удалён.", "obsolete"),
        ("Never use `a.md`.", "forbid"),
        ("Use `b.md` instead of `a.md`.", "forbid"),
        ("Read `a.md`\nif it exists.", "optional"),
        ("Look for `a.md`.", "optional"),
        ("Прочитай `a.md` при наличии.", "optional"),
        ("Create `a.md`.", "create"),
        ("Save your notes to `a.md`.", "create"),
        ("Write (or update) `a.md`.", "create"),
        ("Run `touch a.md`.", "create"),
        ("Run `date > a.md`.", "create"),
        ("## Deliverables\n- `a.md`", "outputs"),
        ("Сохрани итог в `a.md`.", "create"),
    ],
)
def test_the_doubt_names_its_reason(text, reason):
    assert reason in context_in(text).doubt


def test_the_context_has_the_words_around_the_mention():
    text = "## Setup\n### Files\nBe quick. Do this:\n- Wait. Open a.md or `b` now. Then stop."
    assert context_in(text) == MentionContext("open § or ¤ now", "do this:", "### files\n## setup", None)
    assert context_in(text).is_alternative
