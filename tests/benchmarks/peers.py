"""`render` and `lint` beside other tools, in one run. CONTRIBUTING.md says how to install them."""

import argparse
import json
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from measure import ROLEGEN, medians, once, put, stay_offline

CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus/files.jsonl"
CLIENTS = (".claude", ".cursor", ".codex")
STEPS = [
    "Open the changed files",
    "Run the unit tests",
    "List the exported names",
    "Measure the coverage",
    "Match the changelog to the commits",
    "Trace each error path",
    "Time the heaviest query",
    "Reread the manual",
]


def roles(count):
    for number in range(count):
        steps = "".join(f"- {step} of package {number}.\n" for step in STEPS)
        prompt = f"You review package {number}.\n\n{steps}\nFinish with `VERDICT: PASS` or `VERDICT: FAIL`.\n"
        yield f"role-{number:04}", f"Use when package {number} has changed and needs review before merge.", prompt


def project(root, tool, count):
    """One source a role, in a generator's own format."""
    put(
        root / "AGENTS.md",
        "## Review\n\n" + "".join(f"{n}. Clause {n} of the release policy is met.\n" for n in range(1, 9)),
    )
    subprocess.run(["git", "init", "-q", root], check=True)
    spec = "version: 1\nroles:\n"
    for name, description, prompt in roles(count):
        head, tools = f"---\nname: {name}\ndescription: {description}\n", "tools: [Read, Grep, Glob, Bash]\n"
        if tool == "rolegen":
            body = "".join(f"      {line}\n" for line in prompt.splitlines())
            spec += (
                f"  {name}:\n    description: {description}\n    write: none\n    shell: true\n    prompt: |\n{body}"
            )
        elif tool == "ruler":
            put(root / f".ruler/agents/{name}.md", f"{head}{tools}readonly: true\n---\n{prompt}")
        elif tool == "rulesync":
            own = f"claudecode:\n  {tools}cursor:\n  readonly: true\ncodexcli:\n  sandbox_mode: read-only\n"
            put(root / f".rulesync/subagents/{name}.md", f"{head}{own}---\n{prompt}")
    settings = {
        "rolegen": ("rolegen.yaml", spec),
        "ruler": (".ruler/ruler.toml", 'default_agents = ["claude", "cursor", "codex"]\n[agents]\nenabled = true\n'),
        "rulesync": (
            "rulesync.jsonc",
            json.dumps({"targets": ["claudecode", "cursor", "codexcli"], "features": ["subagents"]}),
        ),
    }
    if tool in settings:
        put(root / settings[tool][0], settings[tool][1])
    return root


def corpus_project(root, count):
    """Public role files as their authors wrote them, taken evenly from the whole corpus."""
    rows = [json.loads(line) for line in CORPUS.read_bytes().splitlines()]
    rows = [row for row in rows if row["format"] == "claude"]
    subprocess.run(["git", "init", "-q", root], check=True)
    for number in range(count):
        row = rows[number * len(rows) // count]
        put(root / f".claude/agents/{number}-{Path(row['path']).name}", row["text"])
    return root


def generate(command, root, path, count):
    for client in CLIENTS:
        shutil.rmtree(root / client, ignore_errors=True)
    sample = once(command, root, path)
    assert sum(len(list(root.glob(f"{client}/agents/role-*"))) for client in CLIENTS) == 3 * count, command
    return sample


def main():
    stay_offline()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--path", nargs="*", default=[], help="the folders that hold the peers' commands, and node")
    parser.add_argument("--sizes", nargs="+", type=int, default=[20, 180])
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    path = [Path(folder).resolve() for folder in options.path]
    found = {
        name: str(folder / name)
        for folder in path
        for name in ("ruler", "rulesync", "skillsaw", "agnix")
        if (folder / name).exists()
    }
    found["rolegen"] = ROLEGEN
    generators = {"rolegen": ["render"], "ruler": ["apply"], "rulesync": ["generate"]}
    linters = {"rolegen": ["lint"], "skillsaw": ["lint"], "agnix": []}
    if not CORPUS.is_file():
        print("The corpus is not beside the checkout, so the linters are left out.")
        linters = {}
    for count in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            jobs = {}
            for name in [name for name in generators if name in found]:
                root = project(Path(folder, name), name, count)
                jobs["render", name] = partial(generate, [found[name], *generators[name]], root, path, count)
            for name in [name for name in linters if name in found]:
                root = corpus_project(Path(folder, f"{name}-lint"), count)
                jobs["lint", name] = partial(once, [found[name], *linters[name], "--format", "json", "."], root, path)
            results = medians(jobs, options.runs)
        for (task, name), sample in results.items():
            ratio = sample.seconds / results[task, "rolegen"].seconds
            print(f"{count:5} {task:7}{name:9}{sample.seconds:7.3f} s{sample.megabytes:5.0f} MB {ratio:5.2f}x")


if __name__ == "__main__":
    main()
