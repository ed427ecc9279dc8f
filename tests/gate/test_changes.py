def test_diff_lists_the_changes_since_the_snapshot_and_neither_command_alters_the_project(gated):
    assert gated.run("gate", "diff").code == 2
    for path in ("staged.txt", "loose.txt", "gone.txt"):
        gated.write(path, "before")
    gated.git("add", "staged.txt")
    gated.write("src/a.py", "A = 1\n")
    before = gated.snapshot(), (gated.root / ".git/index").read_bytes()
    gated.ok("gate", "snapshot")
    assert gated.ok("gate", "diff").out == "0 files changed.\n"
    assert (gated.snapshot(), (gated.root / ".git/index").read_bytes()) == before
    gated.write("src/a.py", "A = 2\n")
    gated.write("loose.txt", "after!")
    gated.write("src/b.py", "")
    (gated.root / "gone.txt").unlink()
    result = gated.run("gate", "diff", "--role", "executor", "--format", "json")
    assert result.code == 1
    assert [tuple(change.values()) for change in result.json["changes"]] == [
        ("gone.txt", "deleted", True),
        ("loose.txt", "modified", True),
        ("src/a.py", "modified", False),
        ("src/b.py", "added", False),
    ]
