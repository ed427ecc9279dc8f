import os

import pytest
from support.folder import Folder


@pytest.fixture
def project(tmp_path, capsys, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_") or name.endswith("_COLOR")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ROLEGEN_DEBUG", "1")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return Folder(tmp_path, capsys, monkeypatch).at(tmp_path / "project")
