import pytest
from support.agents import act
from support.gating import FAIL, PASS, SPEC, TASK, VERDICT


def accept(project, status="status: accepted"):
    project.write(TASK, f"{status}\n# A\n")


def conditions(project, *args):
    result = project.run("gate", "check", "--format", "json", *args)
    found = [task["condition"] for task in result.json["tasks"]]
    assert result.code == any(found)
    return found


@pytest.mark.parametrize(
    ("verdict", "condition"),
    [
        (PASS, None),
        (PASS.replace("\n", "\r\n"), None),
        ("вердикт: ПРИНЯТО\nпроверял:\n- `src/` (всё)\n", None),
        (None, "missing"),
        (FAIL, "failed"),
        ("verdict: PASS, mostly\nchecked: src/a.py\n", "malformed"),
        ("# Review\n" + PASS, "malformed"),
        ("verdict: PASS\nchecked: everything\n", "nothing-checked"),
    ],
)
@pytest.mark.parametrize("status", ["status: accepted", "**Статус:** Принято"])
def test_conditions(gated, verdict, condition, status):
    assert conditions(gated) == []
    act(gated, "verifier", {VERDICT: verdict} if verdict else {})
    accept(gated, status)
    assert conditions(gated) == [condition]


def test_freshness_is_asked_only_of_recent_tasks(gated):
    base = gated.git("rev-parse", "HEAD")
    act(gated, "verifier", {VERDICT: PASS})
    accept(gated)
    gated.write("src/a.py", "A = 2\n")
    assert conditions(gated) == ["stale"]
    accepted = gated.commit()
    assert conditions(gated) == conditions(gated, "--since", accepted) == [None]
    assert conditions(gated, "--since", base) == conditions(gated, TASK) == ["stale"]
    gated.write("src/a.py", "A = 1\r\n")
    assert conditions(gated, TASK) == [None]
    assert gated.run("gate", "check", "--since", "nowhere").code == 2


def test_an_old_pass_cannot_be_put_back(gated):
    act(gated, "verifier", {VERDICT: PASS})
    act(gated, "verifier", {VERDICT: FAIL})
    gated.write(VERDICT, PASS)
    accept(gated)
    assert conditions(gated) == ["altered"]


@pytest.mark.parametrize("checked", ["src/a.py", "src/"])
def test_without_receipts_git_tells_what_is_stale(gated, checked):
    gated.write(VERDICT, PASS.replace("src/a.py", checked))
    accept(gated)
    assert conditions(gated) == ["unproven"]
    gated.render(SPEC + "gate: {require_receipt: false}\n")
    gated.commit()
    assert "unproven" in gated.ok("gate", "check", TASK).out
    gated.write("src/a.py", "A = 2\n")
    assert conditions(gated, TASK) == ["stale"]


@pytest.mark.parametrize(("verdict", "condition"), [(PASS, None), (None, None), (FAIL, "failed")])
def test_a_sign_off(gated, verdict, condition):
    if verdict:
        gated.write(VERDICT, verdict)
    accept(gated)
    gated.ok("gate", "accept", TASK, "--reason", "read it myself")
    assert conditions(gated) == [condition]
    assert ("signed off by a person" in gated.run("gate", "check").out) == (condition is None)
    gated.write(TASK, "status: accepted\n# Something else\n")
    assert conditions(gated) == [condition or "stale"]


def test_a_replied_verdict(project):
    project.write("src/a.py", "A = 1\n")
    project.ok("init", "--preset", "playbook")
    project.ok("render")
    accept(project)
    assert conditions(project) == ["missing"]
    act(project, "blind-reviewer", reply=f"VERDICT: APPROVED\nCOVERAGE: {TASK}, src/a.py\nEVIDENCE: 3 passed")
    assert conditions(project) == [None]
    found = "FINDINGS:\n- high src/a.py:1 - A is wrong - make it 2"
    act(project, "blind-reviewer", reply=f"VERDICT: REVISE\nCOVERAGE: {TASK}, src/a.py\nEVIDENCE: 1 failed\n{found}")
    project.ok("gate", "accept", TASK, "--reason", "looks fine to me")
    assert conditions(project) == ["failed"]
