"""`factcheck --since`, and the workflow that runs it."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from support.linting import SCOUT
from support.rules import WHEN
from support.samples import needs_posix

from rolegen.agents import process, runner

LINES = {
    "tool": "A missing module means that the pixi cache is old.",
    "copy": "- Open a draft, link the ticket and ask for a review.",
    "script": "Run `npm run lint` at the end.",
    "version": "The pages use React 18.",
    "package": "Keep shared state in Redux.",
    "path": "Start from lib/queue.py each time.",
    "name": "各タスクはPriceEngineを使う。",
    "number": "MAX_TRIES is 3, so stop there.",
    "role": "Hand the text to the translator.",
    "manager": "Add what is missing with Yarn.",
}
PACKAGE = {"scripts": {"lint": "x"}, "dependencies": {"react": "^18.2.0", "redux": "5"}}
WORKFLOW = ".github/workflows/rolegen-factcheck.yml"


@pytest.fixture
def branch(repo):
    repo.role(body="\n".join(LINES.values()), description=WHEN)
    repo.role("translator", "Keep the tone of our glossary.", description="Use when a page needs French.")
    rules = "# Rules\n\n- Install everything with `pixi install`.\n" + LINES["copy"]
    repo.write("AGENTS.md", f"{rules}\n\nSee docs/notes.md.\n")
    repo.write("docs/notes.md", "Lunch is at noon.\n")
    repo.write("package.json", json.dumps(PACKAGE))
    repo.write("yarn.lock", "x")
    repo.write("lib/queue.py", "MAX_TRIES = 3\nclass PriceEngine:\n    size = 1\n")
    repo.commit()
    repo.git("branch", "base")
    repo.since = lambda *args: repo.run("factcheck", "--since", "base", *args)
    return repo


def change(repo, path, old, new):
    if old is None:
        repo.git("mv", path, new) if new else repo.git("rm", path)
    else:
        repo.edit(path, old, new)


@pytest.mark.parametrize(
    ("edit", "line", "said"),
    [
        (("AGENTS.md", "pixi install", "uv sync"), "tool", "was| - Install everything with `pixi install`."),
        (
            ("AGENTS.md", "the ticket", "the ticket, add a test"),
            "copy",
            "4| - Open a draft, link the ticket, add a test",
        ),
        (("AGENTS.md", LINES["copy"], ""), "copy", "was| - Open a draft"),
        (("package.json", '"lint"', '"check"'), "script", "lost the script or target lint. New ones: check."),
        (("package.json", "18.2", "19.0"), "version", "asked for react ^18.2.0, and now for ^19.0.0"),
        (("package.json", "redux", "zustand"), "package", "lost the dependency redux. New ones: zustand."),
        (("lib/queue.py", None, "lib/jobs.py"), "path", "lib/queue.py is now lib/jobs.py."),
        (("lib/queue.py", "PriceEngine", "Pricer"), "name", "no longer has PriceEngine"),
        (("lib/queue.py", "= 3", "= 5"), "number", "gave MAX_TRIES the value 3"),
        ((".claude/agents/translator.md", None, ""), "role", "no longer a role translator"),
        (("yarn.lock", None, ""), "manager", "yarn.lock was deleted"),
        ((SCOUT, "in Redux.", "in Redux.\nDeploy on Fridays."), "Deploy on Fridays.", "wrote lines of the role scout"),
    ],
)
def test_the_brief_has_the_change_and_only_the_lines_that_it_may_affect(branch, edit, line, said):
    change(branch, *edit)
    brief = branch.since("--brief").out
    assert said in brief and "glossary" not in brief
    shown = re.findall(r"^\d+\| (.*)", brief.partition("## Role ")[2], re.MULTILINE)
    assert shown == [LINES.get(line, line)]


@pytest.mark.parametrize(
    "edit",
    [
        ("lib/queue.py", "size = 1", "size = 2"),
        ("package.json", "18.2", "18.3"),
        ("docs/notes.md", "noon", "one"),
        ("AGENTS.md", "link the ticket", "link\n  the **ticket**"),
        ("AGENTS.md", "\n", "\r\n"),
        ("lib/app.py", None, ""),
        (SCOUT, "tools: Read", "tools: Read, Grep"),
    ],
)
def test_a_branch_that_can_affect_no_role_starts_no_client(branch, monkeypatch, edit):
    change(branch, *edit)
    monkeypatch.setattr(process, "locate", lambda name: pytest.fail("it looked for a client"))
    before = branch.snapshot()
    result = branch.since("--format", "github")
    assert result.code == 0 and "No role is due" in result.err and branch.snapshot() == before


def test_a_renamed_guideline_and_the_work_of_the_base_branch_are_no_change(branch):
    branch.git("checkout", "-q", "base")
    branch.edit("AGENTS.md", "pixi", "uv")
    branch.commit()
    branch.git("checkout", "-q", "-")
    branch.git("mv", "AGENTS.md", "CLAUDE.md")
    assert "No role is due" in branch.since("--dry-run").out


def test_a_replaced_word_is_named_and_what_lint_reports_is_marked(branch):
    branch.edit("AGENTS.md", "pixi", "uv")
    brief = branch.since("--brief").out
    assert '> AGENTS.md:3 has "uv" in place of "pixi".' in brief and f"Already reported: {SCOUT}:6" in brief


def test_a_new_rule_is_read_even_if_no_role_has_its_words(branch):
    branch.write(".claude/rules/new.md", "Nobody may consult dictionaries.\n")
    assert "Keep the tone of our glossary." in branch.since("--brief").out


def test_a_long_new_role_is_left_to_a_full_run_and_that_is_said(branch):
    branch.role("long", "\n".join(f"Step {number} is to look at the thing." for number in range(500)))
    branch.role("short", "Deploy on Fridays.")
    result = branch.since("--brief")
    assert "Deploy on Fridays." in result.out and "Step 9" not in result.out
    assert "not checked: the new text of long" in result.err


@pytest.mark.parametrize(("path", "said"), [("AGENTS.md", "lacks the earlier text"), ("lib/queue.py", "not checked")])
def test_a_clone_that_lacks_an_earlier_file_says_so(branch, path, said):
    blob = branch.git("rev-parse", f"base:{path}")
    branch.write(path, "Other text.\n")
    branch.commit()
    file = branch.root / ".git/objects" / blob[:2] / blob[2:]
    file.chmod(0o644)
    file.unlink()
    assert said in branch.since("--dry-run").err


def test_the_old_text_of_a_file_that_has_become_private_is_not_sent(branch):
    branch.write(".claude/rules/keys.md", "The pixi cache has the password MADEUP1.\n")
    branch.commit()
    branch.git("branch", "-f", "base")
    branch.git("rm", "--cached", ".claude/rules/keys.md")
    branch.write(".gitignore", "keys.md\n")
    branch.edit("AGENTS.md", "pixi", "uv")
    brief = branch.since("--brief").out
    assert "`uv install`" in brief and "MADEUP1" not in brief


def test_a_run_annotates_only_what_is_new_and_does_not_count_as_a_reading(branch, monkeypatch):
    branch.answer(branch.finding(quote="in Redux", evidence={"absent_text": "createStore"}), read=None)
    branch.commit()
    branch.git("branch", "-f", "base")
    branch.edit("AGENTS.md", "pixi", "uv")
    reply = [branch.finding(quote="the pixi cache", evidence={"path": "AGENTS.md", "quote": "uv install"})]

    def ask(self, prompt, timeout, model):
        return process.Finished(0, "\n".join([*reply, re.search(r'\{"read".*', prompt)[0]]), "")

    monkeypatch.setattr(process, "locate", lambda name: name)
    monkeypatch.setattr(runner.Agent, "ask", ask)
    result = branch.since("--format", "github")
    assert result.code == 1 and re.findall(r"^::(\w+) file=(.*?),line=(\d+)", result.out, re.M) == [
        ("warning", SCOUT, "6")
    ]
    assert "scout: it has not been read" in branch.ok("factcheck", "--dry-run").out

    branch.git("checkout", ".rolegen")  # The author's clone does not have what the job stored.
    branch.ok("factcheck", "--dismiss", re.search(r"--dismiss (\S+)", result.out)[1], "--reason", "It stays")
    assert branch.since().code == 0
    reply[:] = ['{"path": ']
    result = branch.since("--format", "github")
    assert result.code == 2 and "::error title=factcheck::The fact check is incomplete" in result.out


def test_the_reply_to_a_branchs_brief_counts_only_for_the_branch(branch):
    branch.edit("AGENTS.md", "pixi", "uv")
    reply = branch.write("../reply", re.search(r'\{"read".*', branch.since("--brief").out)[0])
    assert branch.run("factcheck", "--answers", reply).code == 2
    assert branch.since("--answers", reply).code == 0


@pytest.fixture
def steps(branch):
    branch.ok("init", "--ci", "github", "--workflow", "factcheck")
    return yaml.safe_load(branch.read(WORKFLOW))["jobs"]["factcheck"]["steps"]


@needs_posix
@pytest.mark.parametrize(
    ("client", "tool", "said", "output"),
    [
        ("", "uv", "::notice ", ""),
        ("claude", "pixi", "No role is due", ""),
        ("claude", "uv", "Would read", "read=true\n"),
    ],
)
def test_the_workflow_asks_a_model_only_with_a_key_and_a_reason(branch, steps, client, tool, said, output):
    branch.edit("AGENTS.md", "pixi", tool)
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {
        "PATH": path,
        "BASE": "base",
        "CLIENT": client,
        "GITHUB_OUTPUT": str(branch.write("../out", "")),
    }
    script = next(step["run"] for step in steps if step.get("id") == "plan")
    done = subprocess.run(["bash", "-ec", script], cwd=branch.root, env=env, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(said) and branch.read("../out") == output


def test_only_the_last_step_of_the_workflow_has_a_key(steps):
    assert ["secrets." in json.dumps(step) for step in steps] == [False] * (len(steps) - 1) + [True]
    assert not any("${{" in step.get("run", "") for step in steps)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_is_valid(branch, steps):
    done = subprocess.run(["actionlint", WORKFLOW], cwd=branch.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
