"""The linter as CI meets it: formats, settings, baselines, fixes and bad input."""

import json
import os
import subprocess
import sys

import pytest
from support.samples import GATE, REPOSITORY, SHARED, corpus, needs_posix, needs_shared

SCOUT = ".claude/agents/scout.md"


def rules(findings):
    return [finding["rule"] for finding in findings]


def test_the_examples(project):
    rotten = project.at(REPOSITORY / "examples/rotten")
    faults = [finding for finding in rotten.findings() if finding["severity"] != "note"]
    assert rules(faults) == ["title-description", "checklist-drift", "missing-write-scope"]
    assert list(faults[1]) == [
        "rule",
        "severity",
        "path",
        "line",
        "column",
        "role",
        "message",
        "help",
        "related",
    ]
    text = rotten.run("lint")
    assert text.code == 1 and "at least 75%" in text.out and "at least 90%" in text.out and "\x1b" not in text.out
    for spec in (REPOSITORY / "examples").glob("*/rolegen.yaml"):
        project.at(spec.parent).ok("render", "--check")
        project.at(spec.parent).ok("lint")


def test_exit_codes(project):
    assert project.run("lint").code == 2
    project.role(description="Scout")
    assert project.run("lint").code == 1
    assert project.run("lint", "--fail-on", "error").code == 0
    assert project.run("lint", "--ignore", "title-description").code == 0
    assert project.run("lint", "gone.md").code == 2
    assert "title-description" in project.run("lint", "--select", "title-descr").err


@pytest.mark.parametrize(
    ("settings", "severities"),
    [
        ("{ignore: [title-description]}", []),
        ("{severity: {title-description: note}}", ["note", "note"]),
        ("{per_path: {'**/scout.md': {ignore: title-description}}}", ["warning"]),
        ("{per_path: {'**/scout.md': {severity: {title-description: error}}}}", ["warning", "error"]),
        ("{exclude: '**/other.md'}", ["warning"]),
    ],
)
def test_settings(project, settings, severities):
    project.role(description="Scout")
    project.role("other", description="Other")
    project.write("rolegen.yaml", f"lint: {settings}\n")
    assert [finding["severity"] for finding in project.findings()] == severities


def test_suppression_covers_one_role(project):
    project.role(description="Scout", header="# rolegen: ignore[title-description]\ntools: Read")
    spec = GATE.replace("Use when", "Does").replace("  scout:", "  # rolegen: ignore[title-description]\n  seeker:")
    project.write("rolegen.yaml", spec)
    assert [finding["role"] for finding in project.findings("title-description")] == ["executor", "verifier"]


@pytest.mark.parametrize(
    "content", [b"my notes", b"\x89PNG\xff\x00", b"x" * 20_000_000], ids=["text", "binary", "huge"]
)
def test_a_baseline_never_replaces_another_file(project, content):
    project.ok("init")
    (project.root / "mine").write_bytes(content)
    assert project.run("lint", "--baseline", "mine", "--write-baseline").code == 2
    assert (project.root / "mine").read_bytes() == content


def test_a_baseline_survives_moved_lines(project):
    project.role(description="Scout")
    project.ok("lint", "--baseline", "known.json", "--write-baseline")
    project.edit(SCOUT, "name:", "# moved\nname:")
    project.ok("lint", "--baseline", "known.json")
    project.role("other", description="Other")
    assert [finding["role"] for finding in project.findings(None, "--baseline", "known.json")] == ["other"]


@pytest.mark.parametrize("is_repository", [True, False])
def test_gitignore_paths_and_plugins(project, is_repository):
    project.role(description="Scout")
    ignored = project.write("tmp/.claude/agents/x.md", "---\nname: x\ndescription: X\ntools: Read\n---\nGo.\n")
    project.write("kit/agents/y.md", ignored.read_text())
    project.write(".gitignore", "tmp/\n")
    if is_repository:
        project.commit()
    for paths, found in [((), SCOUT), ((".",), SCOUT), (("kit",), "kit/agents/y.md"), ((ignored,), "tmp/")]:
        (finding,) = project.findings(None, *paths)
        assert finding["path"].startswith(found)
    assert project.findings(None, ".gitignore") == []


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("client", "before", "after", "flags"),
    [
        ("claude", "description: Use when: x", 'description: "Use when: x"', []),
        ("claude", "description: Use when #1 fails", 'description: "Use when #1 fails"', []),
        ("cursor", "description: >-\n  Use when\n  it fails", "description: Use when it fails", []),
        ("cursor", "description: Use when\n  x fails", "description: Use when x fails", []),
        ("claude", "description: d\nallowed-tools: Read", "description: d\ntools: Read", ["--unsafe-fixes"]),
    ],
)
def test_a_fix_changes_nothing_else(project, encode, client, before, after, flags):
    path = f".{client}/agents/a.md"
    text = "---\nname: a\n{}\n---\nBody  \n\tend"
    project.write(path, encode(text.format(before)))
    if flags:
        project.run("lint", "--fix")
    assert project.run("lint", "--diff", *flags).code == 1
    assert project.snapshot()[path] == encode(text.format(before))
    for _ in range(2):
        project.run("lint", "--fix", *flags)
        assert project.snapshot()[path] == encode(text.format(after))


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


@needs_posix
def test_text_from_files_stays_text(project, monkeypatch):
    text = '---\nname: a\ndescription: "\\e[2J\\n::error::[x](y) 100%"\ntools: Read\n---\nGo.\n'
    project.write(".claude/agents/a,b\n::x.md", text)
    assert "\x1b" not in project.run("lint").out
    annotation, _ = project.run("lint", "--format", "github").out.splitlines()
    assert annotation.startswith("::warning file=.claude/agents/a%2Cb\\n%3A%3Ax.md,line=3,") and "100%25" in annotation
    (result,) = project.run("lint", "--format", "sarif").json["runs"][0]["results"]
    assert "\\[x\\]" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].endswith("a%2Cb%0A%3A%3Ax.md")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;33m" in project.run("lint").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in project.run("lint").out


@needs_shared
def test_the_whole_corpus_is_read(project):
    for name, rows in corpus().items():
        folder = project.at(project.root / name)
        paths = [folder.write(row["path"], row["text"].encode()) for row in rows]
        assert folder.run("lint", *paths).code in (0, 1)


@needs_shared
@pytest.mark.parametrize("job", ["cases", "descriptions"])
def test_the_shared_scores(job):
    data = [*SHARED.glob("cases/*.txt")] if job == "cases" else [SHARED / "corpus/labels.jsonl", "--min", "0.95"]
    env = os.environ | {"ROLEGEN": os.path.join(os.path.dirname(sys.executable), "rolegen")}
    done = subprocess.run([sys.executable, SHARED / "tools/score.py", job, *data], env=env, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()


def test_json_is_one_document(project):
    project.role()
    assert json.loads(project.ok("lint", "--format", "json", "--select", "unknown-key").out) == {
        "version": 1,
        "findings": [],
    }
