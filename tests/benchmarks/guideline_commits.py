"""Print what `lint --since` warns about on random commits that changed a guideline, for a reader to judge.

CLONES holds a clone of each repository at OWNER+NAME or OWNER+NAME/repo. Nothing in them is run.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

from measure import ROLEGEN

GUIDELINES = ["AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", ".claude/CLAUDE.md", ".claude/rules", ".cursor/rules"]
ROLES = [".claude/agents", ".cursor/agents", ".codex/agents", ".github/agents", ".opencode/agent", ".opencode/agents"]
RULES = "checklist-drift,stale-reference,broken-reference"
MOST_OF_ONE_REPOSITORY = 6


def git(folder, *args):
    command = ["git", "-C", folder, "-c", "core.hooksPath=/dev/null", *args]
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def commits_in(clone, chance):
    """Return some commits that changed a guideline while the repository had roles."""
    first_role = git(clone, "log", "--format=%H", "--", *ROLES).split()[-1:]
    options = ["--no-merges", "--diff-filter=M", "--format=%H", "--ancestry-path"]
    found = git(clone, "log", *options, f"{first_role[0]}..HEAD", "--", *GUIDELINES).split() if first_role else []
    some = chance.sample(found, min(len(found), MOST_OF_ONE_REPOSITORY))
    return [commit for commit in some if git(clone, "ls-tree", commit, "--", *ROLES)]


def warnings_at(clone, commit, root):
    if not root.exists():
        git(clone, "clone", "-qsn", ".", root)
    git(root, "checkout", "-qf", "--detach", commit)
    command = [ROLEGEN, "lint", "--since", "HEAD^", "--select", RULES, "--format", "json"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if not done.stdout or git(root, "rev-parse", "HEAD").strip() != commit:
        return None
    return [found for found in json.loads(done.stdout)["findings"] if found["severity"] != "note"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    chance = random.Random(0)
    clones = {each.name: each / "repo" if (each / "repo").exists() else each for each in options.clones.glob("*+*")}
    commits = [(name, commit) for name in sorted(clones) for commit in commits_in(clones[name], chance)]
    with tempfile.TemporaryDirectory() as scratch:
        for name, commit in chance.sample(commits, min(len(commits), options.count)):
            findings = warnings_at(clones[name], commit, Path(scratch, name))
            print(json.dumps({"repo": name.replace("+", "/", 1), "commit": commit, "findings": findings}), flush=True)


if __name__ == "__main__":
    main()
