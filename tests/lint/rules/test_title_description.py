import pytest


@pytest.mark.parametrize(
    ("description", "is_title"),
    [
        ("Database migration expert", True),
        ("Tunes slow queries and indexes. Use proactively.", True),
        ("Checks links and reports FAIL when one is dead.", True),
        ("Formats code while keeping comments. Do not use for Go.", True),
        ("Sets up pre-commit hooks and before/after benchmarks.", True),
        ("Эксперт по миграциям базы данных", True),
        ("后端架构专家，负责实时系统设计", True),
        ("コード品質を検証する専門エージェント", True),
        ("As soon as a schema changes, works out which queries break.", False),
        ("The release script calls for this at the end of a sprint.", False),
        ("Query tuner. Use for slow reports.", False),
        ("Query tuner. Select for slow reports.", False),
        ("Query tuner; choose for slow reports.", False),
        ("Query tuner. Always pick this agent for slow reports.", False),
        ("Knows which index to select, and tunes it for speed.", True),
        ("Spawned by the planner to size a task.", False),
        ("Helper for requests that involve billing.", False),
        ('Handles asks such as "why is checkout slow".', False),
        ("Подключай при падении сборки.", False),
        ("Как только миграция написана, ищет сломанные запросы.", False),
        ("当测试失败时使用此代理。", False),
        ("実装が完了した後に使用します。", False),
        ("Experto en migraciones de la base de datos", False),
        ("코드 리뷰 전문가", False),
        ("Фахівець із міграцій бази даних", False),
    ],
)
def test_a_description_is_reported_only_if_it_is_a_title(project, description, is_title):
    project.role(description=description)
    assert len(project.findings("title-description")) == (1 if is_title else 0)


def test_a_doubtful_description_is_only_a_note(project):
    project.role(description="Code reviewer. Receives a diff and grades it.")
    assert [found["severity"] for found in project.findings("title-description")] == ["note"]
