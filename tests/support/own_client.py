"""Run rolegen as a user would, with a real client whose model is scripted."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from rolegen.agents import scripted
from rolegen.clients.script import Say, Script
from support.real import search_path


@contextmanager
def as_user(project, client, script):
    """Yield a function that runs rolegen and returns its JSON with `code` and `err`, and its environment."""
    with scripted.scripted_environment(scripted.DRIVERS[client], Path(), script) as env:
        env["PATH"] = search_path(client)

        def run(*args):
            command = [sys.executable, "-m", "rolegen", *args, "--format", "json"]
            done = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
            return {**json.loads(done.stdout), "code": done.returncode, "err": done.stderr}

        yield run, env


def log_out(env):
    """Remove the dummy API key from the scripted environment, so that the client fails as if logged out."""
    env.pop("ANTHROPIC_API_KEY", None)
    config = Path(env["HOME"], ".codex/config.toml")
    if config.exists():
        config.write_text(config.read_text().replace("wire_api", 'env_key = "ABSENT_KEY"\nwire_api'))


class SlowModel(Script):
    """A model that answers only after the tests' timeouts."""

    def next_step(self, actor, request):
        time.sleep(6)
        return Say("Late.")
