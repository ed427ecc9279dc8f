"""`rolegen lsp` as an optional part."""

import subprocess
import sys


def test_without_pygls_it_says_what_to_install(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    result = project.run("lsp", "--stdio")
    assert (result.code, result.out) == (2, "")
    assert "`lsp` extra" in result.err


def test_other_commands_do_not_import_the_server(project):
    project.role()
    command = [sys.executable, "-X", "importtime", "-m", "rolegen", "lint"]
    imports = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True).stderr
    assert "rolegen.lint.engine" in imports
    assert [name for name in ("pygls", "lsprotocol", "rolegen.lsp") if name in imports] == []
