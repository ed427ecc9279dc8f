"""The shell code of the scheduled audit's workflow, with stand-ins for `gh` and `rolegen`."""

import os
import subprocess

import pytest
import yaml
from support.samples import needs_posix

pytestmark = needs_posix
# Keeps the body of each open issue in issues/NUMBER, and refuses a label that does not exist, as GitHub does.
GH = """\
#!/bin/sh
for last; do :; done
case "$1 $2" in
  "issue list") [ -e offline ] && exit 1; ls issues ;;
  "label create") touch "label-$3" ;;
  "issue create") [ -e "label-$4" ] && cp "$last" "issues/$(( $(ls issues closed | grep -c '^[0-9]') + 1 ))" ;;
  "issue edit") [ -e "issues/$3" ] && cp "$last" "issues/$3" ;;
  "issue close") mv "issues/$3" closed/ ;;
  *) exit 1 ;;
esac
"""


@pytest.fixture
def week(project):
    """A function that runs both jobs with this script in place of rolegen, and returns the open issues."""
    project.ok("init", "--ci", "github", "--workflow", "audit")
    jobs = yaml.safe_load(project.read(".github/workflows/rolegen-audit.yml"))["jobs"]
    project.write("bin/gh", GH).chmod(0o755)
    for folder in ("issues", "closed"):
        (project.root / folder).mkdir()

    def step(job, **env):
        env |= {"PATH": f"{project.root / 'bin'}:{os.defpath}", "RUNNER_TEMP": str(project.root), "RUN": "URL"}
        command = ["bash", "-e", "-c", jobs[job]["steps"][-1]["run"]]
        return subprocess.run(command, cwd=project.root, env=env, capture_output=True).returncode

    def run(script):
        code, lines = 1, []
        if script:
            project.write("bin/rolegen", f"#!/bin/sh\n{script}\n").chmod(0o755)
            project.write("output", "")
            code = step("audit", GITHUB_OUTPUT="output", GITHUB_STEP_SUMMARY="summary")
            first, *lines, last = project.read("output").splitlines()
            assert first == f"report<<{last}" and last not in lines
        failed = step("issue", RESULT="failure" if code else "success", REPORT="\n".join(lines))
        assert failed == (project.root / "offline").exists()
        return {file.name: file.read_text("utf-8") for file in project.root.glob("issues/*")}

    return run


def test_one_issue_is_open_while_the_audit_fails(project, week):
    assert week("echo Yes") == {}
    assert "No: $(touch x) %s" in week("echo 'No: $(touch x) %s'; exit 1")["1"] and not (project.root / "x").exists()
    ((number, body),) = week("echo Still no; exit 1").items()
    assert number == "1" and "Still no" in body and "touch" not in body
    project.write("offline", "")
    assert list(week("echo No; exit 1")) == ["1"]
    (project.root / "offline").unlink()
    assert week("echo Yes") == {}
    assert list(week("echo No; exit 1")) == ["2"] and "Still no" in project.read("summary")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo 'rolegen.yaml:2: unknown key' >&2; exit 2", "could not run.**\n\n    rolegen.yaml:2: unknown key"),
        ("", "failed before the audit ran"),
        ("yes нет | head -50000; exit 1", "нет\n"),
    ],
)
def test_any_failure_reaches_the_issue(week, script, expected):
    body = week(script)["1"]
    assert expected in body and len(body.encode()) < 65_536
