import pytest


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify"])
def test_a_preset_renders_and_lints_clean(project, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    assert project.findings() == []
    project.ok("audit")
