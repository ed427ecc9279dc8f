"""The check before a tool call."""

import pytest
from support.guarding import SPEC, VERDICT
from support.hooks import FILES, edit, reason, shell
from support.samples import needs_posix

pytestmark = needs_posix


@pytest.mark.parametrize(
    ("role", "file", "expected"),
    [
        ("executor", "src/new/b.py", None),
        ("executor", "src/../README.md", "Your zone: `src/**`, `docs/**`"),
        ("executor", "src/link/x.md", "outside the zone"),
        ("executor", "src/out/x.md", "outside the project"),
        ("executor", VERDICT, "only that role writes it"),
        ("executor", "../scratch.txt", None),
        ("executor", "/opt/elsewhere/x", "outside the project"),
        ("verifier", VERDICT, None),
        ("verifier", "src/a.py", "report the problem in your verdict"),
        ("scout", "src/a.py", "You may not write any file"),
        ("free", "README.md", None),
        ("free", VERDICT, "only that role"),
        *(("free", file, "part of the gate") for file in ("rolegen.yaml", ".rolegen/zones.json", *FILES.values())),
        (None, "rolegen.yaml", None),
        (None, VERDICT, "only that role"),
        (None, ".rolegen/receipts/x.json", "Only the guard writes receipts"),
        ("not-in-the-spec", "src/a.py", None),
        ("not-in-the-spec", VERDICT, "only that role"),
    ],
)
def test_an_edit_is_allowed_or_denied_by_role_and_path(guarded, role, file, expected):
    (guarded.root / "src/link").symlink_to("../notes")
    (guarded.root / "src/out").symlink_to(guarded.root.parent)
    denial = reason(edit(guarded, role, file))
    if expected is None:
        assert denial is None
    else:
        assert expected in denial


def test_a_zone_may_list_the_spec(guarded):
    guarded.render(SPEC.replace("[src/**,", "[rolegen.yaml, src/**,"))
    assert reason(edit(guarded, "executor", "rolegen.yaml")) is None


def test_case_is_ignored_only_if_the_file_system_ignores_it(guarded):
    assert reason(edit(guarded, "free", "DOCS/Review-a.md")) is None
    (guarded.root / ".ROLEGEN").symlink_to(".rolegen")  # the guard tests the file system with this name
    assert "only that role" in reason(edit(guarded, "free", "DOCS/Review-a.md"))


@pytest.mark.parametrize("where", ["../tree", ".claude/worktrees/w"])
def test_zones_apply_in_other_worktrees(guarded, where):
    guarded.git("worktree", "add", "-q", where)
    assert reason(edit(guarded, "executor", f"{where}/src/b.py")) is None
    assert "only that role" in reason(edit(guarded, "executor", f"{where}/{VERDICT}"))


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("rolegen gate accept docs/t.md --reason x", True),
        ("cd x && uv run python -m rolegen -C . gate accept t", True),
        ("bash -c 'rolegen gate accept t'", True),
        ("rolegen gate check", False),
        ('grep "rolegen gate accept" README.md', False),
    ],
)
def test_agents_cannot_sign_off(guarded, command, is_denied):
    assert bool(reason(shell(guarded, None, command))) == is_denied
