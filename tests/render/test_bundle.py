"""The guard script that `render` bundles into a project."""

import ast
import json
import re
import subprocess
import sys

import pytest
from support.hooks import edit, fire, reason, shell
from support.samples import GATE, REPOSITORY, needs_posix

from rolegen.render.guard import code_of


def test_init_and_render_add_five_tracked_files_to_the_rolegen_folder(project):
    project.ok("init")
    project.ok("render")
    project.commit()
    names = [".gitattributes", ".gitignore", "guard/run.py", "guard/start.sh", "zones.json"]
    assert project.git("ls-files", ".rolegen").split() == [f".rolegen/{name}" for name in names]


def test_the_check_before_an_edit_imports_few_modules_and_caches_its_bytecode(project):
    project.render(GATE + "enforce: true\n")
    payload = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "a"}}
    command = [sys.executable, "-IS", "-X", "importtime", project.root / ".rolegen/guard/run.py", "claude"]
    done = subprocess.run(command, input=json.dumps(payload), text=True, capture_output=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "rolegen_guard.hook" in loaded
    assert loaded.isdisjoint({"typing", "subprocess", "hashlib", "rolegen_guard.runs", "rolegen_guard.dialects.codex"})
    (cached,) = project.root.glob(".rolegen/guard/__pycache__/rolegen_guard.hook.*.pyc")
    first = cached.stat().st_ino
    subprocess.run(command, input=json.dumps(payload), text=True, capture_output=True, check=True)
    assert cached.stat().st_ino == first, "the bytecode was written again instead of being used"


class WithoutNotes(ast.NodeTransformer):
    """Removes what the bundle leaves out, and `pass`."""

    def visit_Expr(self, node):
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Pass(self, node):
        return None

    def visit_If(self, node):
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_Assign(self, node):
        return None if ast.unparse(node.targets) == "TYPE_CHECKING" else self.generic_visit(node)


def test_the_bundle_has_all_the_code_and_no_docstring_or_comment():
    folder = REPOSITORY / "rolegen/guard"
    for file in folder.rglob("*.py"):
        code = code_of(file.relative_to(folder).with_suffix("").as_posix())
        whole, bundled = (ast.dump(WithoutNotes().visit(ast.parse(text))) for text in (file.read_text("utf-8"), code))
        assert bundled == whole, file
        assert not re.search(r'(?m)^ *(#|""")|  # ', code), file


@needs_posix
@pytest.mark.parametrize(
    ("spec", "left_out"),
    [
        (GATE.replace("kind: verifier", "kind: executor"), ["kernel.receipts", "kernel.verdicts", "runs.turn"]),
        (GATE.replace("prompt: Look.", "prompt: Look.\n    returns: report"), ["runs.turn", "dialects.gemini"]),
        (GATE + "targets: [claude]\ngate: {covers: src/**, on_stop: true}\n", ["kernel.replies", "dialects.codex"]),
    ],
)
def test_parts_that_the_spec_does_not_use_are_left_out_and_not_missed(project, spec, left_out):
    project.render(spec + "enforce: true\n")
    project.commit()
    assert [name for name in left_out if f"rolegen_guard.{name}" in project.read(".rolegen/guard/run.py")] == []
    for role in ("executor", "verifier", "scout", None):
        reason(fire(project, "SubagentStart" if role else "UserPromptSubmit", role))
        reason(shell(project, role, "rolegen gate accept ."))
        reason(edit(project, role, "src/a.py"))
        project.write("src/a.py", str(role))
        reason(fire(project, "SubagentStop" if role else "Stop", role))
