import pytest


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify"])
def test_each_preset_renders_has_no_lint_findings_and_passes_the_audit(project, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    assert project.findings() == []
    project.ok("audit")
