import pytest

from rolegen.prose.role_kind import has_verdict_format, is_called_on_completion, is_called_on_request, reviews, verifies


@pytest.mark.parametrize(
    ("name", "description", "expected"),
    [
        ("Code-Reviewer", "", True),
        ("api-qa", "", True),
        ("аудитор", "", True),
        ("owl", "Reviews pull requests.", True),
        ("owl", "Writes code and reviews it.", False),
        ("preview", "", False),
        ("review-fixer", "Reviews and fixes code.", False),
    ],
)
def test_reviews(name, description, expected):
    assert reviews(name, description) is expected


@pytest.mark.parametrize(
    ("name", "description", "prompt", "expected"),
    [
        ("verifier", "", "", True),
        ("quality-gate", "", "", True),
        ("проверяющий", "", "", True),
        ("owl", "Use when a task is marked done.", "Check the diff.", True),
        ("owl", "Use when a task is marked done.", "Give a verdict.", True),
        ("owl", "Когда задача объявлена готовой.", "Проверь изменения.", True),
        ("reviewer", "Use on a diff.", "The first line is `verdict: PASS`.", True),
        ("reviewer", "Use on a diff.", "Give a verdict.", False),
        ("owl", "Use when a task is marked done.", "Write the release notes.", False),
        ("fixer", "Use when a task is marked done.", "Check the diff.", False),
    ],
)
def test_verifies(name, description, prompt, expected):
    assert verifies(name, description, prompt) is expected


@pytest.mark.parametrize(
    ("description", "on_completion", "on_request"),
    [
        ("Use after each task.", True, False),
        ("Вызывай после каждой задачи.", True, False),
        ("Use when the user asks.", False, True),
        ("Когда пользователь просит.", False, True),
        ("Use before a merge, or on demand.", True, True),
        ("Database expert.", False, False),
    ],
)
def test_whether_a_role_is_called_on_completion_or_on_request(description, on_completion, on_request):
    assert is_called_on_completion(description) is on_completion
    assert is_called_on_request(description) is on_request


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Check the diff.\nReply PASS or FAIL.", True),
        ("End with status: good | bad", True),
        ("Answer `ship` or `wait`.", True),
        ('Return {"verdict": true}.', True),
        ("The report format is in docs/report.md.", True),
        ("Ответь ПРИНЯТО или ОТКЛОНЕНО.", True),
        ("Give your verdict.", False),
        ("Make sure that the tests pass.", False),
        ("Вынеси вердикт.", False),
    ],
)
def test_gives_verdict_form(prompt, expected):
    assert has_verdict_format(prompt) is expected
