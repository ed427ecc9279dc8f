import json

import pytest
from support.linting import SCOUT

# Naming three of its files shows that a role was written for this repository.
NAMES_THREE_FILES = "The code is in `lib/core/a.py`, `lib/core/b.py` and `lib/core/c.py`.\n"
CODE = "def total(rows):\n    return sum(row.price for row in rows)\n" * 3


@pytest.fixture
def repo(project):
    for name in "abc":
        project.write(f"lib/core/{name}.py", f"{name} = 1\n")
    return project


def stale(repo, body, before, after):
    """Commit a role with the files in `before`, then commit those in `after`, and return the findings.

    In `after`, None deletes a file. The id of the second commit is stored in `repo.last_commit`.
    """
    for path, text in before.items():
        repo.write(path, text)
    repo.role(body=NAMES_THREE_FILES + body)
    repo.commit()
    for path, text in after.items():
        if text is None:
            repo.git("rm", "-q", path)
        else:
            repo.write(path, text)
    repo.last_commit = repo.commit()
    return repo.findings("stale-reference")


def package(**keys):
    return {"package.json": json.dumps(keys)}


@pytest.mark.parametrize(
    ("body", "before", "after", "expected"),
    [
        ("Check `lib/cart.py`.", {"lib/cart.py": CODE}, {"lib/cart.py": None}, "was deleted"),
        ("Check ./lib/old/*.py daily.", {"lib/old/x.py": CODE}, {"lib/old/x.py": None}, "`lib/old` was deleted"),
        ("Check `lib/cart.py`.", {"lib/cart.py": CODE}, {"lib/cart.py": None, "lib/till.py": CODE}, "`lib/till.py`"),
        ("    from lib.cart import total", {"lib/cart.py": CODE}, {"lib/cart.py": None}, "was deleted"),
        (
            "Hand over to the `load-tester` agent.",
            {".claude/agents/load-tester.md": "---\nname: load-tester\ndescription: d\n---\n"},
            {".claude/agents/load-tester.md": None},
            "a role that was removed",
        ),
        (
            "Use the `ship-it` skill.",
            {".claude/skills/ship-it/SKILL.md": "Ship."},
            {".claude/skills/ship-it/SKILL.md": None},
            "a skill that was removed",
        ),
        ("Run `npm run e2e`.", package(scripts={"e2e": "x"}), package(scripts={"e2e:ci": "x"}), "`e2e:ci`"),
        ("Run `make vet`.", {"Makefile": "vet:\n\tx\n"}, {"Makefile": "all:\n\tx\n"}, "removed from Makefile"),
        ("Run `yarn install`.", {"yarn.lock": "a"}, {"yarn.lock": None, "pnpm-lock.yaml": "b"}, "`pnpm`"),
        ("We use React 17.", package(dependencies={"react": "^17"}), package(dependencies={"react": "^19"}), "^19"),
        (
            "Dates use `moment`.",
            package(dependencies={"moment": "2"}),
            package(dependencies={"luxon": "3"}),
            "removed from package.json",
        ),
        (
            "Open /billing/plans first.",
            {"app/billing/plans/page.tsx": "x"},
            {"app/billing/plans/page.tsx": None},
            "route",
        ),
        (
            "Use `PriceEngine`.",
            {"lib/e.py": "class PriceEngine: ...\n"},
            {"lib/e.py": "x = 1\n"},
            "no longer in the code",
        ),
    ],
)
def test_each_kind_of_stale_reference_is_reported_with_what_happened(repo, body, before, after, expected):
    (finding,) = stale(repo, body, before, after)
    assert expected in finding["message"] and repo.last_commit in finding["message"]
    assert (finding["path"], finding["line"], finding["severity"]) == (SCOUT, 7, "warning")


@pytest.mark.parametrize(
    "body",
    [
        "Name it after its job, e.g. `lib/cart.py`.",
        "Create `lib/cart.py`.",
        "If `lib/cart.py` exists, read it.",
        "`lib/cart.py` was removed; never bring it back.",
        "Check `lib/<name>.py`.",
        "Check `lib/never_was.py`.",
        "Use `useEffect` and `HttpClient`.",
    ],
)
def test_examples_outputs_conditions_and_unknown_names_are_not_reported(repo, body):
    before = {"lib/cart.py": "from web import HttpClient\n"}
    assert stale(repo, body, before, {"lib/cart.py": None}) == []


def test_a_deleted_file_that_git_ignores_is_not_reported(repo):
    assert stale(repo, "Check `dist/app.js`.", {"dist/app.js": "x"}, {"dist/app.js": None, ".gitignore": "dist/"}) == []


def test_a_minimum_version_that_is_still_met_is_not_reported(repo):
    assert (
        stale(repo, "React 17+.", package(dependencies={"react": "^17"}), package(dependencies={"react": "19"})) == []
    )


def test_a_role_from_another_repository_is_not_reported(repo):
    stale(repo, "", {"src/index.js": "x", **package(scripts={})}, {"src/index.js": None})
    repo.role(body="Start at `src/index.js`, then run `npm run lint`.")
    assert repo.findings("stale-reference") == []


def test_repeated_mentions_are_one_finding_and_the_fix_changes_all_of_them(repo):
    body = "Read `docs/bar.md`.\nCheck each point of `docs/bar.md`."
    (finding,) = stale(repo, body, {"docs/bar.md": CODE}, {"docs/bar.md": None, "docs/rules.md": CODE})
    assert [related["line"] for related in finding["related"]] == [8]
    assert [found["rule"] for found in repo.findings() if "bar.md" in found["message"]] == ["stale-reference"]
    repo.run("lint", "--fix", "--unsafe-fixes")
    assert repo.read(SCOUT).count("docs/rules.md") == 2


def test_a_baseline_or_an_ignore_comment_for_broken_reference_also_hides_this_finding(repo):
    stale(repo, "Read `docs/bar.md`.", {"docs/bar.md": CODE}, {"docs/bar.md": None})
    repo.ok("lint", "--ignore", "stale-reference", "--write-baseline")
    assert repo.findings() == []
    (repo.root / ".rolegen-baseline.json").unlink()
    assert repo.findings() != []
    repo.edit(SCOUT, "tools:", "# rolegen: ignore[broken-reference]\ntools:")
    assert repo.findings() == []


def test_a_shallow_clone_gets_one_note_and_scripts_are_still_checked(repo):
    stale(repo, "Run `npm run e2e` on `lib/x.py`.", {"lib/x.py": CODE}, {"lib/x.py": None, **package(scripts={})})
    repo.git("clone", "-q", "--depth", "1", repo.root.as_uri(), "../shallow")
    result = repo.at(repo.root.parent / "shallow").run("lint", "--format", "json", "--select", "stale-reference")
    assert result.err.count("fetch-depth: 0") == 1
    (finding,) = result.json["findings"]
    assert "npm run e2e" in finding["message"]
    assert repo.run("lint").err == ""
