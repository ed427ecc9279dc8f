"""`rolegen lsp` as an optional part."""

import subprocess
import sys


def test_without_pygls_it_says_what_to_install(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = project.run("lsp", "--stdio")
    assert (result.code, result.out) == (2, "")
    assert "`lsp` extra" in result.err


def test_lint_of_hand_written_roles_imports_neither_the_server_nor_what_a_spec_needs(project):
    project.role()
    command = [sys.executable, "-X", "importtime", "-m", "rolegen", "lint"]
    imports = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True).stderr
    assert "rolegen.lint.engine" in imports
    unneeded = ("pygls", "lsprotocol", "rolegen.lsp", "rolegen.spec.parse", "jinja2", "markdown_it", "hashlib")
    assert [name for name in unneeded if name in imports] == []
