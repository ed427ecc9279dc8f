import pytest
from support import hooks
from support.gating import COVERED, PASS, VERDICT, WITH_TASKS, unverified


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify"])
def test_each_preset_renders_has_no_lint_findings_and_passes_the_audit(project, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    assert project.findings() == []
    project.ok("audit")


@pytest.mark.parametrize("has_tasks", [False, True])
def test_the_guard_has_the_code_for_tasks_only_if_the_spec_has_tasks(covered, has_tasks):
    covered.render(WITH_TASKS if has_tasks else COVERED)
    assert ("def without_status" in covered.read(".rolegen/guard/run.py")) == has_tasks
    covered.write("src/a.py", "A = 2\n")
    hooks.fire(covered, "SubagentStart", "verifier")
    hooks.edit(covered, "verifier", VERDICT)
    covered.write(VERDICT, PASS)
    hooks.fire(covered, "SubagentStop", "verifier")
    assert unverified(covered) == {}
