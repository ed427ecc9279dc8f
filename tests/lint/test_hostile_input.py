import pytest
from support.linting import SCOUT

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))

HOSTILE = {
    "aliases": BOMB,
    "nested": "a: " + "[" * 100_000 + "\n",
    "larger": "a: b\n" * 4_000_000,
    "longer": "a: " + "x " * 400_000 + "\n",
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_limits_name_the_cause(project, cause):
    project.role(description="Scout")
    project.write(".claude/agents/bad.md", f"---\n{HOSTILE[cause]}---\n".encode())
    bad, other = project.findings()
    assert bad["rule"] == "unloadable-role" and cause in bad["message"] and other["path"] == SCOUT
    project.write("rolegen.yaml", HOSTILE[cause].encode())
    result = project.run("render")
    assert result.code == 2 and cause in result.err


@pytest.mark.parametrize(("encoding", "said"), [("utf-16", "UTF-16"), ("cp1251", "not UTF-8")])
def test_an_encoding_is_named(project, encoding, said):
    project.write(SCOUT, "---\nname: a\ndescription: Когда надо\n---\nx\n".encode(encoding))
    (finding,) = project.findings()
    assert said in finding["message"]
