import pytest
from support.hooks import fire, reason
from support.samples import needs_posix

pytestmark = needs_posix


@pytest.mark.parametrize(
    ("source", "target", "is_denied"), [("a.py", "b.py", False), ("a.py", "../x", True), ("../x", "a.py", True)]
)
def test_the_source_and_the_target_of_a_move_are_both_checked_from_a_subfolder(guarded, source, target, is_denied):
    guarded.write("src/.rolegen/schema.json", "{}")  # a nested project with no guard of its own
    patch = f"*** Begin Patch\n*** Update File: {source}\n*** Move to: {target}\n*** End Patch"
    done = fire(
        guarded, "PreToolUse", "executor", "codex", cwd="src", tool_name="apply_patch", tool_input={"command": patch}
    )
    assert bool(reason(done)) == is_denied


@pytest.mark.parametrize(
    ("start", "path", "is_denied"),
    [
        ("cd docs && ", "review-a.md", False),
        ("cd 'src/my dir'; cd ../../docs\n", "review-a.md", False),
        ("(cd {root}/docs && ", "review-a.md", False),
        ("cd src && ", "docs/review-a.md", True),
    ],
)
def test_a_patch_in_a_command_is_checked_from_the_folder_that_the_command_goes_to(guarded, start, path, is_denied):
    command = f"{start.format(root=guarded.root)}apply_patch <<P\n*** Begin Patch\n*** Add File: {path}\n+x\nP"
    done = fire(guarded, "PreToolUse", "verifier", "codex", 1, tool_name="Bash", tool_input={"command": command})
    assert bool(reason(done)) == is_denied
