"""Run the tutorial's commands in order. Hook events take the place of the verifier's run."""

import os
import re
import subprocess

from support.hooks import PATH, edit, fire, reason
from support.samples import REPOSITORY, needs_posix


@needs_posix
def test_the_tutorial_ends_with_a_green_gate(project):
    project.write("src/parser.py", "def parse(text): ...\n")
    project.role("code-reviewer", "Review the change.", "tools: Read, Grep")
    project.role("planner", "Plan the work.", description="Use when a task needs a plan.")
    project.commit()
    project.git("branch", "-M", "main")
    project.git("config", "user.name", "test")
    project.git("config", "user.email", "test@example.invalid")
    text = (REPOSITORY / "docs/tutorial.md").read_text("utf-8")
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "text":
            fire(project, "SubagentStart", "code-reviewer")
            assert reason(edit(project, "code-reviewer", "docs/review-parser.md")) is None
            project.write("docs/review-parser.md", block)
            assert reason(fire(project, "SubagentStop", "code-reviewer")) is None
            continue
        for line in block.splitlines():
            env = {**os.environ, "PATH": PATH}
            done = subprocess.run(line, shell=True, cwd=project.root, env=env, capture_output=True, text=True)
            assert done.returncode == (1 if "exits 1" in line else 0), line + done.stdout + done.stderr
    assert "1 passed" in done.stdout
