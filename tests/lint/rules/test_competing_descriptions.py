import pytest

RULE = "competing-descriptions"
READY = "Use when a change is ready for review."


@pytest.mark.parametrize(
    ("other", "competes"),
    [
        (READY, True),
        ("Use this agent PROACTIVELY whenever changes are ready for review", True),
        ("Invoke once the change is ready for a review.", True),
        (f"Security expert. {READY}", True),
        ("Use when a database change is ready for review.", False),
        ("Use when a change is not ready for review.", False),
        (f"{READY} Only for SQL.", False),
    ],
)
def test_roles_compete_if_nothing_in_their_conditions_tells_them_apart(project, other, competes):
    project.role("a", description=READY)
    project.role("b", description=other)
    assert len(project.findings(RULE)) == competes


def test_a_group_is_one_finding(project):
    for number in range(18):
        project.role(f"r{number}", description=f"Expert in field {number}. {READY}")
    (found,) = project.findings(RULE)
    assert found["message"].startswith("18 roles") and len(found["related"]) == 17


def test_roles_of_different_clients_do_not_compete(project):
    project.role("a", description=READY)
    project.role("b", description=READY, header="", client="cursor")
    assert project.findings(RULE) == []


def test_roles_that_are_called_by_name_do_not_compete(project):
    for name in ("style-check", "security-check"):
        project.role(name, description=READY)
    project.write(".claude/commands/review.md", "Run style-check and security-check together.")
    assert project.findings(RULE) == []


def test_roles_that_name_their_caller_do_not_compete(project):
    for name in "ab":
        project.role(name, description="Used by `/review-paper`.")
    assert project.findings(RULE) == []


@pytest.mark.parametrize(("gate", "count"), [("[a, b]", 0), ("[a]", 1)])
def test_verifiers_that_the_gate_requires_together_do_not_compete(project, gate, count):
    roles = "".join(f"  {name}: {{kind: verifier, description: {READY}, write: none, prompt: p}}\n" for name in "ab")
    project.render(f"version: 1\ndelegation: AGENTS.md\ngate: {{require: {gate}}}\nroles:\n{roles}")
    assert len(project.findings(RULE)) == count


@pytest.mark.parametrize(("length", "count"), [(1900, 0), (21000, 1)])
def test_a_very_long_description_is_a_note(project, length, count):
    project.role(description=READY + " word" * (length // 5))
    assert [found["severity"] for found in project.findings("long-description")] == ["note"] * count
