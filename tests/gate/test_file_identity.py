"""A file is what git would commit: its blob and its mode."""

import os
import shutil

import pytest
from support.agents import verify
from support.gating import TASK, conditions, unverified
from support.samples import needs_posix

pytestmark = needs_posix


def clone(project, *options):
    project.git("clone", "-q", *options, f"file://{project.root}", "../clone")
    return project.at(project.root.parent / "clone")


@pytest.mark.parametrize(
    "change",
    [
        lambda file: file.write_bytes(b"\x89PNG\n\0"),
        lambda file: file.chmod(0o755),
        lambda file: (file.rename(file.parent.parent / "moved"), file.symlink_to("../moved")),
    ],
    ids=["line end", "mode", "link to the same bytes"],
)
def test_what_git_counts_as_a_change_is_stale(covered, change):
    file = covered.write("src/i.png", b"\x89PNG\r\n\0")
    verify(covered, "src/i.png")
    assert unverified(covered) == {}
    change(file)
    assert unverified(covered) == {"src/i.png": "stale"}


def test_a_link_that_is_pointed_elsewhere_is_stale(covered):
    covered.write("src/b.py", "A = 1\n")
    link = covered.root / "src/link"
    link.symlink_to("a.py")
    verify(covered, "src/link, src/b.py")
    link.unlink()
    link.symlink_to("b.py")
    assert unverified(covered) == {"src/link": "stale"}


@pytest.mark.parametrize("committed", [b"A = 1\n", b"A = 1\r\n"])
def test_a_pass_from_a_checkout_with_crlf_holds_in_one_without(covered, committed):
    covered.write("src/a.py", committed)
    base = covered.commit()
    covered.git("config", "core.autocrlf", "true")
    covered.write("src/a.py", b"A = 2\r\n")
    verify(covered, "src/a.py")
    covered.commit()
    assert unverified(covered, "--since", base) == unverified(clone(covered), "--since", base) == {}


def test_a_mode_that_git_is_told_to_ignore_is_no_change(covered):
    covered.git("config", "core.fileMode", "false")
    covered.write("src/a.py", "A = 2\n").chmod(0o755)
    verify(covered, "src/a.py")
    covered.commit()
    assert unverified(clone(covered), "--since", covered.base) == {}


def test_a_pass_holds_in_a_clone_without_the_clean_filter(covered):
    covered.git("config", "filter.upper.clean", "tr a-z A-Z")
    covered.write(".gitattributes", "*.bin filter=upper\n")
    covered.write("src/data.bin", "stored differently")
    verify(covered, "src/")
    covered.commit()
    assert unverified(clone(covered), "--since", covered.base) == {}


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_a_pass_holds_in_a_clone_with_only_lfs_pointers(covered):
    covered.git("lfs", "install", "--local")
    covered.git("lfs", "track", "*.png")
    covered.write("src/i.png", os.urandom(3000))
    verify(covered, "src/i.png")
    covered.commit()
    pointers = clone(
        covered, "-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.required=false"
    )
    assert pointers.read("src/i.png").startswith("version ")
    assert unverified(pointers, "--since", covered.base) == {}


def test_a_sparse_checkout_gives_the_same_answer(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.write("src/c.py", "")
    verify(covered, "src/a.py")
    covered.commit()
    sparse = clone(covered, "--sparse")
    assert not (sparse.root / "src").exists()
    assert unverified(sparse, "--since", covered.base) == {"src/c.py": "missing"}


def test_a_folder_that_replaces_a_file_and_a_link_that_replaces_a_folder(covered):
    covered.write("src/pkg/x.py", "1")
    covered.write("lib/x.py", "2")
    covered.commit()
    (covered.root / "src/a.py").unlink()
    covered.write("src/a.py/inner", "1")
    shutil.rmtree(covered.root / "src/pkg")
    (covered.root / "src/pkg").symlink_to("../lib")
    assert list(unverified(covered)) == ["src/a.py", "src/a.py/inner", "src/pkg", "src/pkg/x.py"]
    verify(covered, "src/")
    assert unverified(covered) == {}


def test_checking_changes_neither_the_index_nor_the_objects(covered):
    covered.write("src/new.py", "never added")

    def stored():
        found = (file for file in (covered.root / ".git").rglob("*") if file.is_file())
        return {file: file.read_bytes() for file in found if not file.is_relative_to(covered.root / ".git/rolegen")}

    before = stored()
    verify(covered, "src/")
    assert unverified(covered) == {} and stored() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Delete `build/*.tmp`.", "Delete `build/.tmp`."),
        ("Delete build/*.tmp.", "Delete build/.tmp."),
        ("Retry 1,5 times.", "Retry 15 times."),
        ("Run `a; b`.", "Run `a | b`."),
        ("Keep (a or b) and c.", "Keep a or (b and c)."),
        ("Use user_id.", "Use userid."),
        ("```\nif a:\n  b\n```", "```\nif a:\nb\n```"),
        ("- a\n  - b", "- a\n- b"),
    ],
)
def test_a_task_whose_punctuation_changed_is_stale(gated, before, after):
    gated.write(TASK, f"status: accepted\n\n{before}\n")
    verify(gated, "src/a.py")
    assert conditions(gated, TASK) == [None]
    gated.write(TASK, f"status: accepted\n\n{after}\n")
    assert conditions(gated, TASK) == ["stale"]
