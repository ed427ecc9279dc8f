import pytest
from support.agents import act
from support.samples import GATE

SPEC = GATE + "enforce: true\n"
TASK, VERDICT = "docs/task-a.md", "docs/review-task-a.md"
PASS = f"verdict: PASS\nchecked: src/a.py, {TASK}\n"
FAIL = "verdict: FAIL\nchecked: src/a.py\nmismatches:\n- dates are not parsed\n"


@pytest.fixture
def gated(project):
    project.write("src/a.py", "A = 1\n")
    project.write(TASK, "status: draft\n# A\n")
    project.render(SPEC)
    project.commit()
    return project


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


def test_log(gated):
    for verdict in (FAIL, FAIL):
        act(gated, "executor", {VERDICT: PASS})
        act(gated, "verifier", {VERDICT: verdict})
    act(gated, "verifier", {"docs/review-b.md": PASS})
    log = gated.ok("gate", "log", "--format", "json").json
    assert (log["runs"], log["denials"]) == ({"executor": 2, "verifier": 3}, {"executor": 2})
    assert (log["share_not_passed"], log["multiplier"]) == (0.667, 2.5) and log["median_seconds_to_verdict"] is not None
    assert f"Escalate: {VERDICT} failed 2 times running, for the same reason" in gated.ok("gate", "log").out


def test_snapshot_and_diff(gated):
    assert gated.run("gate", "diff").code == 2
    for path in ("staged.txt", "loose.txt", "gone.txt"):
        gated.write(path, "before")
    gated.git("add", "staged.txt")
    gated.write("src/a.py", "A = 1\n")
    before = gated.snapshot(), (gated.root / ".git/index").read_bytes()
    gated.ok("gate", "snapshot")
    assert gated.ok("gate", "diff").out == "0 files changed.\n"
    assert (gated.snapshot(), (gated.root / ".git/index").read_bytes()) == before
    gated.write("src/a.py", "A = 2\n")
    gated.write("loose.txt", "after!")
    gated.write("src/b.py", "")
    (gated.root / "gone.txt").unlink()
    result = gated.run("gate", "diff", "--role", "executor", "--format", "json")
    assert result.code == 1
    assert [tuple(change.values()) for change in result.json["changes"]] == [
        ("gone.txt", "deleted", True),
        ("loose.txt", "modified", True),
        ("src/a.py", "modified", False),
        ("src/b.py", "added", False),
    ]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("RESULT: done\nEVIDENCE: 4 passed\nNEXT STEP: none", None),
        ("ИТОГ: есть вопросы\nРЕШЕНИЯ: какой формат дат?", None),
        ("VERDICT: APPROVED\nCOVERAGE: src/\nEVIDENCE: 4 passed\nFINDINGS: none", None),
        ("ВЕРДИКТ: REVISE\nПОКРЫТИЕ: src/\nНАХОДКИ: HIGH src/a.py:3 — падает на пустом — вызвать с []", None),
        ("VERDICT: APPROVED\nCOVERAGE: src/", "only with `EVIDENCE:`"),
        ("VERDICT: REVISE\nCOVERAGE: a\nFINDINGS:\n- the code is bad", "each finding must read"),
        ("RESULT: done", "needs `EVIDENCE:`"),
        ("All good!", "`RESULT:` must be"),
        ("RESULT: done\nEVIDENCE:\n" + "log\n" * 99, "over 80 lines"),
    ],
)
def test_reply(project, reply, said):
    result = project.run("gate", "reply", project.write("reply.txt", reply))
    assert result.code == bool(said) and (said or "in order") in result.out


HANDOFF = (
    "Task: parse dates\nRead:\n- a.py: the code\n- `b.py` — its caller\n- c.py\nWrite: src/**\nDone when: tests pass\n"
)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("", "", None),
        ("Read:", "Читать (3–7 путей):", None),
        ("Done when", "Готово, когда", None),
        ("- c.py\n", "", "not 2"),
        ("c.py", "d.py", "`d.py` does not exist"),
        ("src/**", "src/**, docs/**", "one zone"),
        (" tests pass", "", "`Done when:` is missing"),
        ("dates\n", "dates\n" + "pasted\n" * 60, "not a paste"),
    ],
)
def test_handoff(project, old, new, said):
    for name in "abc":
        project.write(f"{name}.py", "")
    result = project.run("gate", "handoff", project.write("h.txt", HANDOFF.replace(old, new)))
    assert result.code == bool(said) and (said or "in order") in result.out


@pytest.mark.parametrize("lang", ["en", "ru"])
@pytest.mark.parametrize("preset", ["starter", "gate", "playbook", "verify"])
def test_a_preset_renders_and_lints_clean(project, preset, lang):
    project.ok("init", "--preset", preset, "--lang", lang)
    project.ok("render")
    assert project.findings() == []
    project.ok("audit")
