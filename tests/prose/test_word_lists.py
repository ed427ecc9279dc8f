import pytest

from rolegen.prose import meaning
from rolegen.prose.meaning import are_synonyms, stem


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("test tests tested testing", "test"),
        ("run runs running", "run"),
        ("policy policies", "polic"),
        ("тест тесты тестами", "тест"),
        ("проверка проверки проверять", "прове"),
        ("is", "is"),
    ],
)
def test_the_forms_of_a_word_have_one_stem(words, expected):
    assert {stem(word) for word in words.split()} == {expected}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("remove", "deleted", True),
        ("folder", "directories", True),
        ("папка", "каталог", True),
        ("auth", "authentication", True),
        ("cat", "catalog", False),
        ("folder", "function", False),
        ("папка", "ошибка", False),
    ],
)
def test_are_synonyms(first, second, expected):
    assert are_synonyms(stem(first), stem(second)) is expected
    assert are_synonyms(stem(second), stem(first)) is expected


@pytest.mark.parametrize(
    ("word", "value"),
    [("zero", 0), ("twice", 2), ("nineteen", 19), ("twenty", 20), ("hundred", 100), ("пяти", 5), ("сорок", 40)],
)
def test_a_number_word_has_its_value(word, value):
    assert meaning.NUMBERS[word] == value
