import pytest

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
