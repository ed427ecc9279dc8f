"""Import keeps comments, permissions and hand edits."""

import pytest
import yaml
from support.samples import DONE, GATE

SCOUT = ".claude/agents/scout.md"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (SCOUT, f"---\n# KEEP1\nname: scout\ndescription: {DONE}\ntools:\n  # KEEP2\n  - Read # KEEP3\n---\nLook.\n"),
        (SCOUT, "---\nname: scout # KEEP1\ndescription: | # KEEP2\n  Use when.\n# KEEP3\n---\nLook.\n"),
        (
            SCOUT,
            "---\n# KEEP1\nname: scout\ndescription: Use when: it fails\n# KEEP2\ntools: Read\n#KEEP3\n---\nLook.\n",
        ),
        (".cursor/agents/scout.md", f"KEEP1\n---\n# KEEP2\nname: scout\ndescription: {DONE}\n#KEEP3\n---\nLook.\n"),
        (
            ".codex/agents/scout.toml",
            f'name = "scout" # KEEP1\ndescription = "{DONE}"\n'
            'developer_instructions = """\n# Title\n""" # KEEP2\n# KEEP3\n',
        ),
    ],
)
def test_comments_reach_the_spec(project, path, text):
    project.write(path, text)
    project.ok("import")
    project.ok("render")
    comments = [line for line in project.read("rolegen.yaml").split("\n") if line.startswith("  #")]
    assert [line[-5:] for line in comments] == ["KEEP1", "KEEP2", "KEEP3"]


def test_a_long_prompt_that_was_not_used_is_found_in_git(project):
    project.role(body="One.")
    project.role(body="Two.\n" * 30, client="cursor", header="")
    project.commit()
    project.ok("import")
    project.ok("render")
    revision = project.read("rolegen.yaml").partition("git show ")[2].split()[0]
    assert project.git("show", revision).count("Two.") == 30 and not (project.root / "prompts").exists()


def test_shared_settings_become_defaults_that_a_later_role_does_not_get(project):
    project.role("a", header="tools: Read, Bash\nmodel: big\ncolor: red")
    project.role("b", header="tools: Read, Bash\nmodel: big\ncolor: blue")
    project.ok("import")
    project.ok("render")
    spec = yaml.safe_load(project.read("rolegen.yaml"))
    assert spec["defaults"] == {"shell": True, "model": {"claude": "big"}, "claude": {"tools": "Read, Bash"}}
    assert spec["roles"]["a"]["claude"] == {"color": "red"} and "model" not in spec["roles"]["a"]
    project.role("c", header="")
    project.edit(".claude/agents/a.md", "tools: Read, Bash\n", "")
    project.ok("import", "--update")
    project.ok("render")
    assert ["tools:" in project.read(f".claude/agents/{name}.md") for name in "abc"] == [False, True, False]
    assert "model: inherit" in project.read(".claude/agents/c.md")


def test_the_advice_to_add_a_shell_works(project):
    project.role(body="Run `make test`.", header="readonly: true", client="cursor")
    project.role(body="Run `make test`.", header="tools: Read")
    project.ok("import")
    (finding,) = project.findings("unrunnable-command")
    assert finding["help"].startswith("set `shell: true`; under `claude:`, add `Bash` to its tools, or")
    project.edit("rolegen.yaml", "      tools: Read\n", "      tools: Read, Bash\n    shell: true\n")
    assert project.findings("unrunnable-command") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("Look.", "Look.\nPrecious."), ("Listen.\n", ""), ("model: inherit", "model: inherit # Precious.")],
)
@pytest.mark.parametrize("restored", [("", ""), ("where something is", "where it is")])
def test_an_edit_that_left_the_spec_again_is_not_overwritten(project, old, new, restored):
    spec = GATE.replace("Look.\n", "|\n      Listen.\n      Look.\n")
    project.render(spec)
    project.commit()
    project.edit(SCOUT, old, new)
    edited = project.read(SCOUT)
    project.ok("import", "--update")
    project.write("rolegen.yaml", spec.replace(*restored))
    assert project.run("render").code == 2 and project.read(SCOUT) == edited
    project.ok("import", "--update")
    project.edit("rolegen.yaml", "you need to know", "you must know")
    project.ok("render")
    assert new.split(" ")[-1].split("\n")[-1] in project.read("rolegen.yaml")


def test_update_keeps_the_comments_inside_what_it_rewrites(project):
    project.render("""\
        targets: [claude]
        roles:
          a:
            description: Use when a job has failed. # KEEP0
            write: none
            prompt:
              - One. # KEEP1
              # KEEP2
              - Two.
            claude:
              tools:
                - Read # KEEP3
                - Grep
          # KEEP4
          b: {description: Use when asked., write: none, prompt: Look.}
        """)
    for old, new in (("Two.", "Three.\nFour."), ("Grep", "Grep, Glob"), ("a job", "a build")):
        project.edit(".claude/agents/a.md", old, new)
    project.ok("import", "--update")
    project.ok("render")
    spec = project.read("rolegen.yaml")
    assert [spec.count(f"KEEP{number}") for number in range(5)] == [1] * 5
    assert "- One. # KEEP1\n" in spec and "  # KEEP4\n  b:" in spec
    assert "Three.\nFour." in project.read(".claude/agents/a.md")


def test_update_takes_an_edit_of_punctuation(project):
    project.render(GATE.replace("Look.", "Delete build/*.tmp, and look."))
    project.edit(SCOUT, "build/*.tmp", "build/.tmp")
    project.ok("import", "--update")
    assert "build/.tmp" in project.read("rolegen.yaml")
