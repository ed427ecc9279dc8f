import pytest

HANDOFF = (
    "Task: parse dates\nRead:\n- a.py: the code\n- `b.py` — its caller\n- c.py\nWrite: src/**\nDone when: tests pass\n"
)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("", "", None),
        ("Read:", "Читать (3–7 путей):", None),
        ("Done when", "Готово, когда", None),
        ("- c.py\n", "", "not 2"),
        ("c.py", "d.py", "`d.py` does not exist"),
        ("src/**", "src/**, docs/**", "one zone"),
        (" tests pass", "", "`Done when:` is missing"),
        ("dates\n", "dates\n" + "pasted\n" * 60, "instead of pasted text"),
    ],
)
def test_a_hand_off_is_valid_or_its_problem_is_reported(project, old, new, problem):
    for name in "abc":
        project.write(f"{name}.py", "")
    result = project.run("gate", "handoff", project.write("h.txt", HANDOFF.replace(old, new)))
    assert result.code == bool(problem) and (problem or "is valid") in result.out
