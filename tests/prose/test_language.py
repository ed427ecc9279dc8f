import pytest

from rolegen.prose.patterns import language


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use when the build fails.", "en"),
        ("Updates the résumé and the café menu.", "en"),
        ("", "en"),
        ("Вызывай, когда сборка упала.", "ru"),
        ("Проверяет pull request в GitHub Actions.", "ru"),
        ("构建失败时调用。", "zh"),
        ("Kubernetes 专家", "zh"),
        ("ビルドが失敗した場合に使用。", "ja"),
    ],
)
def test_a_supported_language_is_detected(text, expected):
    assert language(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Revisa los cambios antes de la entrega.", id="Spanish"),
        pytest.param("Sprawdź błędy.", id="Polish"),
        pytest.param("Перевіряє зміни після збірки.", id="Ukrainian"),
        pytest.param("빌드가 실패하면 사용합니다.", id="Korean"),
    ],
)
def test_any_other_language_gives_none(text):
    assert language(text) is None
