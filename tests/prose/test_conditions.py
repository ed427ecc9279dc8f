import pytest

from rolegen.prose.conditions import hints_at_condition, states_condition


@pytest.mark.parametrize(
    "description",
    [
        # A clause of time or condition
        "Use when a build fails.",
        "Tidies the imports after each edit.",
        "Use when it crashes.",
        "Вызывай, когда сборка упала.",
        "Проверяет схему перед релизом.",
        "构建失败时调用。",
        "ビルドが失敗した場合に使用。",
        # A purpose, a caller or a kind of case
        "Use this agent for database migrations.",
        "Schema expert. Invoked by the planner.",
        "Second opinion for changes that touch billing.",
        "Используй для миграций базы.",
        # A stage or an example request
        "Writes the summary at the end of a sprint.",
        "Style check on every commit.",
        "Schema expert. <example>Add a column</example>",
        # A title in one language and a condition in another
        "Эксперт по базам данных. Use when a query is slow.",
        "Expert in database schemas, indexes, query plans and replication for the billing service. После релиза.",
    ],
)
def test_a_description_that_says_when_to_call_the_role(description):
    assert states_condition(description) is True


@pytest.mark.parametrize(
    "description",
    [
        # Only a title
        "Senior database expert.",
        "Эксперт по базам данных.",
        "后端实时系统专家。",
        "データベースの専門家。",
        # What the role does while it runs
        "Reports FAIL when a test breaks.",
        "Checks if the schema is valid.",
        "Writes tests that fail before the fix.",
        # Too vague
        "Refactors code when needed.",
        "Правит код при необходимости.",
        # Only when not to call it
        "Schema expert. Do not use when the change is small.",
    ],
)
def test_a_description_that_does_not_say_when_to_call_the_role(description):
    assert states_condition(description) is False


@pytest.mark.parametrize("description", ["Prüft den Code nach der Änderung.", "빌드가 실패하면 사용합니다."])
def test_an_unsupported_language_gives_none(description):
    assert states_condition(description) is None


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Refactors code when needed.", True),
        ("Receives a plan.", True),
        ("Этап сборки.", True),
        ("Database expert.", False),
        ("Database expert. Use proactively.", False),
    ],
)
def test_hints_at_condition_needs_only_one_word(description, expected):
    assert hints_at_condition(description) is expected
