"""Read the spec of another repository. Nothing in it runs, and it can name no file outside itself."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rolegen.core.findings import Refusal, clip, refusal
from rolegen.core.workspace import Workspace
from rolegen.project.specs import load_spec
from rolegen.spec.load import spec_in
from rolegen.spec.model import Spec

_TIMEOUT = 300
# The user's own git settings stay, for their credentials. No hook or filter may run on what is fetched.
_SAFE = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "protocol.ext.allow=never")
_ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n"
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def _git(folder: Path, failure: str, hint: str, *args: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            ["git", *_SAFE, *args], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise refusal(f"{failure}: {error}", hint) from None
    if done.returncode:
        said = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise refusal(f"{failure}: {clip(said, 200)}" if said else failure, hint)
    return os.fsdecode(done.stdout).strip()


@contextmanager
def fetched(root: Path, url: str, ref: str | None) -> Iterator[tuple[str, Spec]]:
    """The commit that `ref` stands for, and the spec there. A relative `url` starts at `root`."""
    with tempfile.TemporaryDirectory(prefix="rolegen-shared-", ignore_cleanup_errors=True) as scratch:
        store, files = Path(scratch, "git").resolve(), Path(scratch, "files").resolve()
        clone = ("clone", "--quiet", "--bare", "--template=", "--", url, str(store))
        _git(root, f"git cannot fetch {url}", "check the address, and that `git clone` works on it", *clone)
        find = ("--git-dir=.", "rev-parse", "--verify", "-q", "--end-of-options", f"{ref or 'HEAD'}^{{commit}}")
        commit = _git(store, f"{url} has no `{ref or 'HEAD'}`", "give --ref a branch, a tag or a commit", *find)
        (store / "info").mkdir(exist_ok=True)
        (store / "info/attributes").write_text(_ATTRIBUTES)
        (files / ".git").mkdir(parents=True)  # the bound for every path in its spec
        unpack = (f"--git-dir={store}", f"--work-tree={files}", "read-tree", "--reset", "-u", "--no-recurse-submodules")
        _git(files, f"git cannot unpack {url}", "tell its owner", *unpack, commit)
        workspace = Workspace(files)
        name = spec_in(workspace)
        if name is None or not workspace.resolve(name).is_relative_to(files):
            raise refusal(f"{url} has no rolegen.yaml at its root", "its owner can make one with `rolegen import`")
        try:
            spec = load_spec(workspace, name)
            if spec.problems:
                raise Refusal(spec.problems)
            yield commit, spec
        except Refusal as refused:
            moved = [
                found._replace(message=f"in {url}: {found.message}", help=f"for its owner: {found.help}")
                for found in refused.findings
            ]
            raise Refusal(moved) from None
