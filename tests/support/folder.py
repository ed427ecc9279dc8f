"""A scratch project to run the command line in."""

import json
import subprocess
import sys
import textwrap
from typing import NamedTuple

import pytest

from rolegen.cli import main
from rolegen.core.workspace import Workspace
from support.samples import DONE, GATE


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Folder:
    """A scratch project, and the command line run inside it."""

    def __init__(self, root, capsys, monkeypatch):
        self.root, self._capsys, self._monkeypatch = root, capsys, monkeypatch

    @property
    def workspace(self):
        return Workspace(self.root)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text
        self.write(path, text.replace(old, new).encode())

    def role(self, name="scout", body="Look.", header="tools: Read", description=DONE, client="claude"):
        lines = [
            "---",
            f"name: {name}",
            f"description: {description}",
            *filter(None, [header]),
            "---",
            body,
            "",
        ]
        return self.write(f".{client}/agents/{name}.md", "\n".join(lines).encode())

    def run(self, *args, cwd="."):
        self._capsys.readouterr()
        self._monkeypatch.chdir(self.root / cwd)
        self._monkeypatch.setattr(sys, "argv", ["rolegen", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *self._capsys.readouterr())

    def ok(self, *args, cwd="."):
        result = self.run(*args, cwd=cwd)
        assert result.code == 0, result.out + result.err
        return result

    def render(self, spec=GATE):
        self.write("rolegen.yaml", spec)
        return self.ok("render")

    def findings(self, rule=None, *args):
        result = self.run("lint", "--format", "json", *(["--select", rule] if rule else []), *args)
        assert result.code in (0, 1), result.err
        return result.json["findings"]

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        kept = (path for path in files if not {".git", "__pycache__"} & set(path.parts))
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in kept}

    def git(self, *args):
        identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]
        done = subprocess.run(["git", *identity, *args], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "step", "--allow-empty")
        return self.git("rev-parse", "--short", "HEAD")

    def at(self, root):
        root.mkdir(parents=True, exist_ok=True)
        return Folder(root.resolve(), self._capsys, self._monkeypatch)
