"""Run the commands, specs and sample output in the manual, so that they stay correct.

A `console` block is one command and its exact output. An `sh` block is a list of commands that run in order in a
temporary project. Each must exit 0, unless the comment on its line says "exits 1". `bash` blocks are not run.
"""

import re
import shlex
import shutil

import pytest
from support.samples import REPOSITORY

from rolegen.spec import definition

PAGES = [
    *sorted(REPOSITORY.glob("*.md")),
    *sorted(REPOSITORY.glob("docs/*.md")),
    *sorted(REPOSITORY.glob("examples/*/README.md")),
]


def blocks(language):
    """Return the manual's code blocks in one language, as test parameters."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = []
    for page in PAGES:
        if page.name == "tutorial.md":  # its blocks depend on each other, so `test_tutorial.py` runs them
            continue
        for number, block in enumerate(pattern.findall(page.read_text("utf-8")), 1):
            found.append(pytest.param(block, id=f"{page.stem}-{number}"))
    return found


def expected_exit_code(line):
    comment = line.partition(" # ")[2]
    return 1 if "exits 1" in comment else 0


def set_up_for(project, block):
    """Create the kind of project that a block's commands are written for, and commit it on the branch `main`."""
    lines = block.splitlines()
    expects_findings = any(line.startswith("rolegen lint") and expected_exit_code(line) for line in lines)
    if "rolegen init" in block:
        project.write("src/parser.py", "def parse(text): ...\n")
    elif expects_findings:
        shutil.copytree(REPOSITORY / "examples/rotten", project.root, dirs_exist_ok=True)
        project.role("helper", description="Use when: a header value needs quotes.")  # has a safe fix
    elif "--role implementer" in block:
        project.ok("init", "--preset", "playbook")
        project.ok("render")
    elif "docs/task-" in block:
        project.ok("init", "--preset", "gate")
        project.write("docs/task-parser.md", "status: accepted\n")
        project.ok("render")
    else:
        shutil.copytree(REPOSITORY / "examples/pull-request", project.root, dirs_exist_ok=True)
        project.write("src/parser.py", "def parse(text): ...\n")
        project.ok("render")
    project.commit()
    project.git("branch", "-M", "main")


@pytest.mark.parametrize("block", blocks("console"))
def test_sample_output_matches_the_real_output(project, block):
    command, _, output = block.partition("\n")
    _prompt, _program, *arguments = shlex.split(command)
    assert project.at(REPOSITORY).run(*arguments).out == output


@pytest.mark.parametrize("block", blocks("sh"))
def test_commands_exit_with_the_documented_code(project, monkeypatch, block):
    set_up_for(project, block)
    # Hide the real clients, so that `verify` cannot call a model.
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name in ("claude", "codex") else which(name))
    for line in block.splitlines():
        for command in line.split("&&"):
            program, *arguments = shlex.split(command, comments=True)
            if program == "git":
                project.git(*arguments)
                continue
            assert program == "rolegen"
            result = project.run(*arguments)
            assert result.code == expected_exit_code(line), f"{line}\n{result.out}{result.err}"


@pytest.mark.parametrize("block", [block for block in blocks("yaml") if block.values[0].startswith("version:")])
def test_specs_are_valid(project, block):
    project.write("rolegen.yaml", block)
    if "\nroles:" in block:
        project.ok("render")
    else:
        project.role()
    project.ok("lint")


def test_every_spec_key_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    settings = [definition.SPEC.keys[name].shape for name in ("lint", "audit", "gate", "verify")]
    keys = [key for record in (definition.SPEC, definition.ROLE, *settings) for key in record.keys]
    assert [key for key in keys if not re.search(rf"[`. ]{key}[`:]", manual)] == []


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings: "## `gate log`" becomes "gate-log"."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_link_points_to_an_existing_file_and_heading(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            assert anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_to_every_page():
    readme = (REPOSITORY / "README.md").read_text("utf-8")
    assert [page.name for page in REPOSITORY.glob("docs/*.md") if f"](docs/{page.name})" not in readme] == []
