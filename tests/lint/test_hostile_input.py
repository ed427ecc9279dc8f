import pytest
from support.linting import SCOUT

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))

# Each key is a word that the message must contain.
OVER_LIMIT = {
    "aliases": ALIAS_BOMB,
    "nested": "a: " + "[" * 100_000 + "\n",
    "larger": "a: b\n" * 4_000_000,
    "longer": "a: " + "x " * 400_000 + "\n",
}


@pytest.mark.parametrize("cause", OVER_LIMIT)
def test_a_file_over_a_limit_is_reported_with_the_cause(project, cause):
    project.role(description="Scout")
    project.write(".claude/agents/bad.md", f"---\n{OVER_LIMIT[cause]}---\n".encode())
    bad, other = project.findings()
    assert bad["rule"] == "unloadable-role" and cause in bad["message"] and other["path"] == SCOUT
    project.write("rolegen.yaml", OVER_LIMIT[cause].encode())
    result = project.run("render")
    assert result.code == 2 and cause in result.err


@pytest.mark.parametrize(("encoding", "expected"), [("utf-16", "UTF-16"), ("cp1251", "not UTF-8")])
def test_a_file_that_is_not_utf8_is_reported_with_the_cause(project, encoding, expected):
    project.write(SCOUT, "---\nname: a\ndescription: Когда надо\n---\nx\n".encode(encoding))
    (finding,) = project.findings()
    assert expected in finding["message"]
