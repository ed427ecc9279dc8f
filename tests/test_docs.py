"""The manual's commands, specs and output are run, so that they cannot go stale."""

import re
import shlex
import shutil

import pytest
from support.samples import REPOSITORY

from rolegen.spec import definition

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    found = [(page, block) for page in PAGES for block in pattern.findall(page.read_text("utf-8"))]
    return [pytest.param(block, id=f"{page.stem}-{number}") for number, (page, block) in enumerate(found)]


@pytest.mark.parametrize("block", blocks("console"))
def test_output_is_real(project, block):
    command, _, output = block.partition("\n")
    assert project.at(REPOSITORY).run(*shlex.split(command)[2:]).out == output


@pytest.mark.parametrize("block", blocks("sh"))
def test_commands_run(project, monkeypatch, block):
    if "rolegen import" in block or "rolegen lint" in block.partition("\n")[0]:
        shutil.copytree(REPOSITORY / "examples/rotten", project.root, dirs_exist_ok=True)
    elif "rolegen init" not in block:
        shutil.copytree(REPOSITORY / "examples/gate", project.root, dirs_exist_ok=True)
        project.write("docs/task-parser.md", "status: accepted\n")
        project.commit()
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: None if name in ("claude", "codex") else which(name))
    for line in block.splitlines():
        if "you have none" in line:
            project = project.at(project.root.parent / "empty")
        for command in line.split("&&"):
            program, *arguments = shlex.split(command, comments=True)
            result = project.run(*arguments)
            assert program == "rolegen" and result.code in (0, 1), result.err


@pytest.mark.parametrize("block", [block for block in blocks("yaml") if block.values[0].startswith("version:")])
def test_specs_are_valid(project, block):
    project.write("rolegen.yaml", block)
    if "\nroles:" in block:
        project.ok("render")
    else:
        project.role()
    project.ok("lint")


def test_every_key_is_documented_and_every_link_leads_somewhere():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    records = [
        definition.SPEC,
        definition.ROLE,
        *(definition.SPEC.keys[key].shape for key in ("lint", "gate", "verify")),
    ]
    assert [key for record in records for key in record.keys if not re.search(rf"[`. ]{key}[`:]", manual)] == []
    for page in PAGES:
        for link in re.findall(r"\]\(([\w./-]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
