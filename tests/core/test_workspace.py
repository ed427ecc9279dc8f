"""Lint reads a project only through its workspace, so it can check text that was never saved."""

import ast
import dataclasses
import inspect
import os
import sys
from pathlib import Path

import pytest
from support.samples import GATE, REPOSITORY

from rolegen.core.cache import Cache, cached
from rolegen.core.workspace import Workspace
from rolegen.lint import engine
from rolegen.lint.rules import RULES
from rolegen.project.load import whole_project

SCOUT = ".claude/agents/scout.md"
GUIDELINE = "- The linter reports nothing.\n- Each new flag is in the manual.\n- A request takes under 300 ms.\n"


def role(description="Use when a build fails.", body="Look."):
    return f"---\nname: scout\ndescription: {description}\ntools: Read\n---\n{body}\n"


def lint(root, unsaved):
    workspace = Workspace(root, {root / path: text for path, text in unsaved.items()})
    return [(found.rule, found.place.path) for found in engine.lint(workspace, []).findings]


def test_unsaved_text_takes_the_place_of_the_file(project):
    project.write(SCOUT, role())
    before = project.snapshot()
    assert lint(project.root, {}) == []
    assert lint(project.root, {SCOUT: role("Scout")}) == [("title-description", SCOUT)]
    assert project.snapshot() == before


def test_a_project_can_consist_of_unsaved_files_only(tmp_path):
    root = tmp_path / "not-there"
    unsaved = {"AGENTS.md": GUIDELINE, SCOUT: role(body=GUIDELINE.replace("300", "900"))}
    assert lint(root, unsaved) == [("checklist-drift", SCOUT)]
    assert not root.exists()


def test_an_unsaved_guideline_changes_the_findings_of_a_saved_role(project):
    project.write("AGENTS.md", GUIDELINE)
    project.write(SCOUT, role(body=GUIDELINE))
    assert lint(project.root, {}) == [("checklist-copy", SCOUT)]
    assert lint(project.root, {"AGENTS.md": GUIDELINE.replace("300", "200")}) == [("checklist-drift", SCOUT)]


def test_an_unsaved_spec_and_its_prompt_file_are_read(project):
    project.render()
    spec = GATE.replace("prompt: Look.", "prompt_file: prompts/scout.md")
    assert ("stale-render", "rolegen.yaml") not in lint(
        project.root, {"rolegen.yaml": spec, "prompts/scout.md": "Look."}
    )
    assert ("stale-render", "rolegen.yaml") in lint(project.root, {"rolegen.yaml": spec, "prompts/scout.md": "See."})


def test_unsaved_files_are_listed_with_the_saved_ones(project):
    project.write("docs/a.md", "saved")
    workspace = Workspace(project.root, {project.root / "docs/new/b.md": "unsaved"})
    assert workspace.walk("docs") == workspace.visible_files() == ["docs/a.md", "docs/new/b.md"]
    assert workspace.names_in("docs") == ["a.md", "new"]
    assert workspace.matching("docs/*/*.md") == ["docs/new/b.md"]
    assert workspace.is_folder("docs/new") and not workspace.is_file("docs/new")
    assert workspace.at("docs").read("new/b.md").text == "unsaved"


@pytest.fixture
def direct_reads(project, monkeypatch):
    """Collect each access to the project's files that does not come through a workspace."""
    found, watching = [], [True]

    def record_access(path):
        if not watching or not str(path).startswith(str(project.root)):
            return
        callers = [frame.f_code.co_filename for frame in iter_frames(inspect.currentframe())]
        if inspect.getfile(Workspace) not in callers:
            found.append(os.path.relpath(path, project.root))

    def watch(function):
        def wrapper(path, *args, **options):
            record_access(path)
            return function(path, *args, **options)

        return wrapper

    for name in ("stat", "lstat", "listdir", "scandir"):
        monkeypatch.setattr(os, name, watch(getattr(os, name)))
    sys.addaudithook(lambda event, arguments: record_access(arguments[0]) if event == "open" else None)
    yield found
    watching.clear()  # An audit hook cannot be removed, so it is switched off.


def iter_frames(frame):
    while frame:
        yield frame
        frame = frame.f_back


def project_with_history(project):
    """Return a project in which the rules have files, settings and history to read."""
    project.write("AGENTS.md", GUIDELINE)
    project.write("src/old.py", "def parse_dates(): ...\n")
    project.write("package.json", '{"scripts": {"test": "x"}}')
    project.write(".cursor/rules/a.mdc", "Sign commits.\n")
    project.render(GATE + "enforce: true\ndelegation: AGENTS.md\n")
    project.role("helper", f"Read `docs/none.md` and `src/old.py`. Call `parse_dates`. Run `npm run x`.\n\n{GUIDELINE}")
    project.commit()
    (project.root / "src/old.py").unlink()
    project.edit("AGENTS.md", "300", "200")
    project.commit()
    return Workspace(project.root)


def test_no_rule_opens_a_file(project, direct_reads):
    workspace = project_with_history(project)
    direct_reads.clear()
    rules = {found.rule for found in engine.lint(workspace, []).findings}
    assert direct_reads == []
    assert {"stale-reference", "checklist-drift", "broken-reference", "unloaded-rule"} <= rules


def test_a_rule_that_opens_a_file_would_be_caught(project, direct_reads, monkeypatch):
    def check(loaded):
        (loaded.root / "AGENTS.md").read_text()
        yield from ()

    workspace = project_with_history(project)
    monkeypatch.setattr(RULES["unknown-key"], "check", check)
    direct_reads.clear()
    engine.lint(workspace, [])
    assert direct_reads == ["AGENTS.md"]


def test_a_loaded_project_cannot_be_changed(project):
    project.role()
    loaded = whole_project(Workspace(project.root))
    with pytest.raises(dataclasses.FrozenInstanceError):
        loaded.files = ()
    with pytest.raises(TypeError):
        loaded.settings["claude"] = None


def test_results_are_kept_only_in_the_active_cache():
    calls = []

    @cached
    def double(number):
        calls.append(number)
        return 2 * number

    with Cache().active():
        assert [double(1), double(1)] == [2, 2]
    with Cache().active():
        double(1)
    assert calls == [1, 1]


def test_no_function_uses_a_functools_cache():
    def decorators(path: Path):
        functions = (node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.FunctionDef))
        return [ast.unparse(each).partition("(")[0] for function in functions for each in function.decorator_list]

    used = {name.rpartition(".")[2] for path in (REPOSITORY / "rolegen").rglob("*.py") for name in decorators(path)}
    assert "cached" in used and not used & {"cache", "lru_cache"}
