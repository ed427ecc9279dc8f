import pytest

from rolegen.guard.kernel import globs


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("src/**", "src/a/b.py", "srcx/a.py"),
        ("src/**/*.py", "src/a.py", "src/a.pyc"),
        ("*.md", ".hidden.md", "docs/a.md"),
        ("web/*.{ts,tsx}", "web/a.tsx", "web/a.js"),
        ("docs", "docs/a/b.md", "docs2"),
        ("app/[id]/*.ts", "app/[id]/page.ts", "app/x/page.ts"),
    ],
)
def test_a_glob_matches_the_expected_paths(glob, inside, outside):
    assert globs.matches(glob, inside) and globs.matches(glob, globs.fill(glob, "task"))
    assert not globs.matches(glob, outside)
