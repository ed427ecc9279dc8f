import pytest

from rolegen.prose.meaning import meaning, topic_similarity


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Requests take at most 2 seconds", "request tak <upper> 2000ms"),
        ("Coverage is at least 90%", "coverag <lower> 90%"),
        ("Never commit secrets", "<not> commit secret"),
        ("The tests must pass", "test pas"),
        ("The tests should pass", "test <should> pas"),
        ("Run `ruff --fix` on src/", "run ruf --fix src"),
        ("No file over 500 lines", "<not> fil <lower> 500 lin"),
        ("Logs go under src/", "log under src"),
        ("Покрытие не менее 90 процентов", "покры <lower> 90%"),
    ],
)
def test_key_is_the_stems_marks_numbers_and_code(text, key):
    assert " ".join(meaning(text).key) == key


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("All tests pass.", "Check that the **tests** pass"),
        ("Don't commit secrets", "Never commit a secret"),
        ("Follow the [guide](docs/guide.md)", "Follow the guide"),
        ("At most 20 lines", "No more than twenty lines"),
        ("At most 1,000 lines", "At or below 1000 lines"),
        ("Replies in 1.5s", "Replies in 1500 ms"),
        ("Все тесты проходят", "Убедись, что тесты проходят"),
    ],
)
def test_two_wordings_of_one_statement_have_the_same_key(first, second):
    assert meaning(first).key == meaning(second).key


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Coverage is at least 90%", "Coverage is at least 75%"),
        ("Coverage is at least 90%", "Coverage is at most 90%"),
        ("Commit the lock file", "Never commit the lock file"),
        ("Format the code with `ruff`", "Format the code with `black`"),
        ("Коммить логи", "Не коммить логи"),
    ],
)
def test_a_changed_fact_changes_the_key(first, second):
    assert meaning(first).key != meaning(second).key


def test_each_term_has_a_kind_and_its_original_text():
    assert [(term.kind, term.text) for term in meaning("Never run `make` for 5 min").terms] == [
        ("mark", "Never"),
        ("word", "run"),
        ("code", "make"),
        ("number", "5 min"),
    ]


@pytest.mark.parametrize(
    ("text", "asides"),
    [
        ("**Style:** sort all imports", ["Style"]),
        ("Sort imports (stdlib first)", ["stdlib", "first"]),
        ("Sort imports because diffs shrink", ["because", "diffs", "shrink"]),
        ("Sort the imports of modules — diffs shrink", ["diffs", "shrink"]),
        ("Сортируй импорты, например isort", ["например", "isort"]),
        ("Imports — sorted", []),
        ("Style: sorted imports", []),
    ],
)
def test_labels_parentheses_and_reasons_are_asides(text, asides):
    assert [term.text for term in meaning(text).terms if term.aside] == asides


def test_topic_ignores_negation_and_values_and_core_also_ignores_asides():
    statement = meaning("Never add 3 flags (hard limit)")
    assert statement.topic == {"add", "#", "flag", "hard", "limit"}
    assert statement.core == {"add", "#", "flag"}


@pytest.mark.parametrize(
    ("other", "expected"),
    [("Imports are sorted", 1), ("Sort imports (stdlib first)", 1), ("Sort keys", 0.5), ("Sign commits", 0)],
)
def test_topic_similarity_ignores_order_and_asides(other, expected):
    assert topic_similarity(meaning("Sort imports"), meaning(other)) == expected
