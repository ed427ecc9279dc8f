"""A user's git settings and variables change no result, and an old git is named as the cause."""

import os
import shutil

import pytest
from support.agents import act
from support.gating import COVERED
from support.samples import needs_posix

from rolegen.guard.kernel import git

SETTINGS = {
    "color.ui": "always",
    "color.diff": "always",
    "color.grep": "always",
    "core.abbrev": "12",
    "core.bigFileThreshold": "1",
    "core.quotePath": "true",
    "diff.algorithm": "patience",
    "diff.autoRefreshIndex": "false",
    "diff.external": "false",
    "diff.hidden.textconv": "true",
    "diff.ignoreSubmodules": "all",
    "diff.indentHeuristic": "false",
    "diff.mnemonicPrefix": "true",
    "diff.noprefix": "true",
    "diff.orderFile": "no-such-file",
    "diff.relative": "true",
    "diff.renameLimit": "1",
    "diff.renames": "copies",
    "format.pretty": "oneline",
    "grep.fullName": "true",
    "grep.patternType": "perl",
    "i18n.logOutputEncoding": "UTF-16",
    "log.abbrevCommit": "true",
    "log.date": "relative",
    "log.decorate": "full",
    "log.diffMerges": "off",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "status.branch": "true",
    "status.showUntrackedFiles": "no",
    "submodule.recurse": "true",
}
VARIABLES = {
    **dict.fromkeys(("GIT_LITERAL_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS"), "1"),
    **dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ATTR_SOURCE"), "none"),
    "GIT_CONFIG": os.devnull,
    "GIT_CONFIG_PARAMETERS": "'log.showRoot=false' 'color.ui=always'",
    "GIT_EXTERNAL_DIFF": "false",
    "GIT_TRACE": "/dev/stdout",
}


@needs_posix
def test_settings_and_variables_change_no_result(project, monkeypatch):
    web = project.at(project.root / "web")
    web.write(".gitignore", "secret.txt\n")
    web.write("lib/größe.py", "A = 1\n" * 20)
    web.write("src/a.py", "A = 1\n")
    web.role("finder", "Start at `lib/größe.py`.", description="Use when a job has failed.")
    project.git("init", "-q")
    web.render(COVERED + "targets: [claude]\ndelegation: CLAUDE.md\n")
    base = project.commit()
    web.git("mv", "lib/größe.py", "lib/size.py")
    web.write("src/a.py", "A = 2\n")
    act(web, "verifier", {"docs/review-a.md": "verdict: PASS\nchecked: src/a.py\n"})
    web.write("src/b.py", "B = 1\n")
    project.commit()
    web.write("src/new.py", "")

    def results():
        commands = (["audit"], ["lint"], ["gate", "check", "--since", base])
        return [
            *(web.run(*command, "--format", "json") for command in commands),
            git.ignored(web.root, ["secret.txt", "src/a.py"]),
            git.git_paths(web.root, "grep", "-lzF", "--untracked", "B = 1", "--", "*.py"),
            git.git_paths(web.root, "status", "-z", "--porcelain"),
            git.git_text(web.root, "log", "--format=%h", "-G", "covers:", "--", "rolegen.yaml"),
            git.git_text(web.root, "log", "--format=%h", "--", "lib/size.py"),
        ]

    expected = results()
    assert all(expected) and "src/b.py" in expected[0].out and "lib/size.py" in expected[1].out
    project.git("replace", "--graft", "HEAD")
    project.write("../config/git/attributes", "*.yaml diff=hidden\n")
    for name, value in SETTINGS.items():
        project.git("config", name, value)
    assert results() == expected
    for name, value in {**VARIABLES, "GIT_CEILING_DIRECTORIES": str(project.root)}.items():
        monkeypatch.setenv(name, value)
    assert results() == expected


def test_a_setting_cannot_let_git_read_another_repository(project):
    project.commit()
    project.git("config", "protocol.file.allow", "always")
    assert git.git(project.root, "ls-remote", project.root.as_uri()) is None
    assert b"HEAD" in git.run_git(project.root, "ls-remote", project.root.as_uri(), may_fetch=True)


@needs_posix
@pytest.mark.parametrize(
    ("version", "is_old"), [("2.30.2", True), ("2.9.5.windows.1", True), ("2.31.0", False), ("3.0.0.rc1", False)]
)
def test_an_old_git_is_named_when_a_call_fails(project, monkeypatch, version, is_old):
    script = f'case "$*" in *--version) echo git version {version};; *) exec {shutil.which("git")} "$@";; esac'
    project.write("bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.root / "bin"))
    with pytest.raises(git.GitError, match="no-such-option") as failure:
        git.run_git(project.root, "--no-such-option")
    assert ("is too old: rolegen needs 2.31 or later" in str(failure.value)) == is_old


@needs_posix
@pytest.mark.parametrize(
    ("option", "command"),
    [
        ("--diff-merges=first-parent", ["lint"]),
        ("--no-relative", ["lint"]),
        ("--no-relative", ["audit"]),
        ("--end-of-options", ["gate", "check", "--since", "HEAD"]),
    ],
)
def test_a_command_names_an_old_git_that_refuses_an_option(project, monkeypatch, option, command):
    project.write("lib/a.py", "A = 1\n")
    project.write("src/b.py", "B = 1\n")
    project.role("finder", "Start at `lib/a.py`.", description="Use when a job has failed.")
    project.render(COVERED)
    project.commit()
    project.git("mv", "lib/a.py", "lib/z.py")
    project.write("lib/z.py", "A = 1\nZ = 1\n")  # so that only git can tell that it was renamed
    project.commit()
    cases = f'*--version) echo git version 2.25.1;; *" {option} "*) echo unknown option >&2; exit 129;;'
    script = f'#!/bin/sh\ncase "$*" in {cases} *) exec {shutil.which("git")} "$@";; esac\n'
    monkeypatch.setenv("PATH", str(project.write("../bin/git", script).parent))
    (project.root.parent / "bin/git").chmod(0o755)
    result = project.run(*command)
    assert "git 2.25.1 is too old" in result.out + result.err
