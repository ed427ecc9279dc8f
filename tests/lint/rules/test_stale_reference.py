import json

import pytest
from support.linting import SCOUT

HOME = "The code is in `lib/core/a.py`, `lib/core/b.py` and `lib/core/c.py`.\n"
CODE = "def total(rows):\n    return sum(row.price for row in rows)\n" * 3


@pytest.fixture
def repo(project):
    for name in "abc":
        project.write(f"lib/core/{name}.py", f"{name} = 1\n")
    return project


def stale(repo, body, before, after):
    """The findings on a role written when the files were as in `before`. In `after`, None deletes a file."""
    for path, text in before.items():
        repo.write(path, text)
    repo.role(body=HOME + body)
    repo.commit()
    for path, text in after.items():
        repo.git("rm", "-q", path) if text is None else repo.write(path, text)
    repo.last = repo.commit()
    return repo.findings("stale-reference")


def package(**keys):
    return {"package.json": json.dumps(keys)}


@pytest.mark.parametrize(
    ("body", "before", "after", "fate"),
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
        ("Run `make vet`.", {"Makefile": "vet:\n\tx\n"}, {"Makefile": "all:\n\tx\n"}, "left Makefile"),
        ("Run `yarn install`.", {"yarn.lock": "a"}, {"yarn.lock": None, "pnpm-lock.yaml": "b"}, "`pnpm`"),
        ("We use React 17.", package(dependencies={"react": "^17"}), package(dependencies={"react": "^19"}), "^19"),
        ("Dates use `moment`.", package(dependencies={"moment": "2"}), package(dependencies={"luxon": "3"}), "left"),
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
            "nowhere in the code",
        ),
    ],
)
def test_each_kind_of_fault_says_what_became_of_it(repo, body, before, after, fate):
    (finding,) = stale(repo, body, before, after)
    assert fate in finding["message"] and repo.last in finding["message"]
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
def test_what_is_no_fault(repo, body):
    before = {"lib/cart.py": "from web import HttpClient\n"}
    assert stale(repo, body, before, {"lib/cart.py": None}) == []


def test_build_output_that_git_now_ignores_is_no_fault(repo):
    assert stale(repo, "Check `dist/app.js`.", {"dist/app.js": "x"}, {"dist/app.js": None, ".gitignore": "dist/"}) == []


def test_a_minimum_version_that_still_holds_is_no_fault(repo):
    assert (
        stale(repo, "React 17+.", package(dependencies={"react": "^17"}), package(dependencies={"react": "19"})) == []
    )


def test_a_role_from_another_repository_is_left_alone(repo):
    stale(repo, "", {"src/index.js": "x", **package(scripts={})}, {"src/index.js": None})
    repo.role(body="Start at `src/index.js`, then run `npm run lint`.")
    assert repo.findings("stale-reference") == []


def test_repeats_are_one_finding_under_one_rule_and_the_fix_mends_them_all(repo):
    body = "Read `docs/bar.md`.\nCheck each point of `docs/bar.md`."
    (finding,) = stale(repo, body, {"docs/bar.md": CODE}, {"docs/bar.md": None, "docs/rules.md": CODE})
    assert [related["line"] for related in finding["related"]] == [8]
    assert [found["rule"] for found in repo.findings() if "bar.md" in found["message"]] == ["stale-reference"]
    repo.run("lint", "--fix", "--unsafe-fixes")
    assert repo.read(SCOUT).count("docs/rules.md") == 2


def test_a_baseline_or_a_suppression_for_the_rule_that_it_replaces_still_holds(repo):
    stale(repo, "Read `docs/bar.md`.", {"docs/bar.md": CODE}, {"docs/bar.md": None})
    repo.ok("lint", "--ignore", "stale-reference", "--write-baseline")
    assert repo.findings() == []
    (repo.root / ".rolegen-baseline.json").unlink()
    assert repo.findings() != []
    repo.edit(SCOUT, "tools:", "# rolegen: ignore[broken-reference]\ntools:")
    assert repo.findings() == []


def test_a_shallow_checkout_is_told_once_and_the_manifest_still_counts(repo):
    stale(repo, "Run `npm run e2e` on `lib/x.py`.", {"lib/x.py": CODE}, {"lib/x.py": None, **package(scripts={})})
    repo.git("clone", "-q", "--depth", "1", repo.root.as_uri(), "../shallow")
    result = repo.at(repo.root.parent / "shallow").run("lint", "--format", "json", "--select", "stale-reference")
    assert result.err.count("fetch-depth: 0") == 1
    assert ["npm run e2e" in found["message"] for found in result.json["findings"]] == [True]
    assert repo.run("lint").err == ""
