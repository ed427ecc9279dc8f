"""Lint works while git reads the history. What it reports must not depend on which of the two is faster."""

import pytest
from support.rules import WHEN
from support.samples import needs_posix

from rolegen.core.job import Job
from rolegen.guard.kernel import git


@pytest.fixture(params=[True, False], ids=["git is faster", "git is slower"], autouse=True)
def either_order(request, monkeypatch):
    monkeypatch.setattr(Job, "is_done", request.param)


@pytest.fixture
def git_calls(monkeypatch):
    calls, run = [], git.subprocess.run
    monkeypatch.setattr(git.subprocess, "run", lambda command, **more: calls.append(command) or run(command, **more))
    return calls


def test_each_kind_of_change_in_the_history_is_found(project):
    body = "Check `lib/cart.py` and `price_of_0`. Run `npm run e2e`.\n\n- Keep each function under 40 lines."
    project.role(body=body, description=WHEN)
    project.write("AGENTS.md", "- Keep each function under 40 lines.\n")
    project.write("lib/cart.py", "total = 0\n")
    project.write("package.json", '{"scripts": {"e2e": "x"}}')
    for number in range(150):  # so many that git is asked for them in two halves
        project.write(f"lib/m{number}.py", f"def price_of_{number}(): ...\n")
    project.commit()
    project.edit("AGENTS.md", "40", "60")
    project.git("rm", "-qr", "lib")
    project.write("lib/new.py", "")
    project.write("package.json", "{}")
    project.commit()
    messages = " ".join(found["message"] for found in project.findings())
    for expected in ("`lib/cart.py` was deleted", "removed from lib/m0.py", "`npm run e2e` runs", "in a number"):
        assert expected in messages


def test_a_search_that_was_not_needed_is_not_reported_as_skipped(project):
    project.write("lib/price.py", "def price_of(): ...\n")
    project.role(description=WHEN)
    project.commit()
    project.git("sparse-checkout", "set", ".claude")
    project.role(body="Check `price_of`.", description=WHEN)
    assert "sparse" not in project.ok("lint").err
    project.commit()
    assert "sparse" in project.ok("lint").err


@needs_posix
def test_the_links_of_the_base_are_read_with_one_call(project, git_calls):
    project.role(body="Check `price_of`.", description=WHEN)
    project.write("lib/price.py", "def price_of(): ...\n")
    for number in range(60):
        (project.root / f"lib/link{number}.py").symlink_to("price.py")
    project.commit()
    project.write("lib/price.py", "")
    base = project.commit()
    project.role(body="First check `price_of`.", description=WHEN)
    git_calls.clear()
    assert "no findings (1 more before this branch)" in project.ok("lint", "--since", base).out
    assert 0 < len(git_calls) < 60


@pytest.mark.parametrize("padding", [0, 2_000_000], ids=["small", "too large to read in a group"])
def test_the_changed_files_of_the_base_are_read_in_groups(project, git_calls, padding):
    project.role(body="Check `price_of` and `total_of`.", description=WHEN)
    project.write("lib/total.py", "def total_of(): ...\ndef price_of(): ...\n")
    project.write("lib/zone.py", "price_of()\n" + "\n" * padding)  # At the base, only this file has the name.
    for number in range(250):
        project.write(f"lib/m{number}.py", f"count = {number}\n")
    project.commit()
    project.write("lib/total.py", "")
    base = project.commit()
    project.git("rm", "-qr", "lib")
    project.role(body="First check `price_of` and `total_of`.", description=WHEN)
    git_calls.clear()
    shown = project.run("lint", "--since", base).out
    assert "`price_of` is no longer" in shown and "`total_of` is no longer" not in shown
    assert 0 < len(git_calls) < 70
