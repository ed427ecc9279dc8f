"""Fetch another repository and read its spec.

No code from that repository is run, and its spec cannot refer to files outside the repository.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from rolegen.core.findings import Finding, Refusal, clip, refusal
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import GitError, run_git
from rolegen.project.specs import load_spec
from rolegen.spec.find import spec_in
from rolegen.spec.model import Origin, Spec

_TIMEOUT_SECONDS = 300
# The user's git settings still apply, because the clone may need their credentials. An `ext::` URL starts a program.
_SAFE_OPTIONS = ("-c", "protocol.ext.allow=never")
_ONLY_LOCAL = ("-c", "protocol.allow=never", "-c", "protocol.file.allow=always")
_SHORT_COMMIT_LENGTH = 12
# Overrides the repository's `.gitattributes`, so that no filter runs and no file is converted.
_NO_FILTER_ATTRIBUTES = "* -filter -text -ident -working-tree-encoding\n"


def _git(folder: Path, failure: str, hint: str, *args: str) -> str:
    """Run git in `folder` and return its output. If it fails, raise `Refusal` with `failure` and `hint`."""
    try:
        output = run_git(folder, *_SAFE_OPTIONS, *args, timeout=_TIMEOUT_SECONDS, may_fetch=True)
    except GitError as error:
        raise refusal(f"{failure}: {clip(str(error), 200)}" if str(error) else failure, hint) from None
    return os.fsdecode(output).strip()


def short(commit: str) -> str:
    """Return the start of a commit's id, for a message."""
    return commit[:_SHORT_COMMIT_LENGTH]


def _clone(root: Path, url: str, ref: str | None, git_dir: Path, *options: str) -> str:
    """Make a bare clone of `url` in `git_dir`, and return the id of the commit at `ref`. `options` go to git."""
    clone = (*options, "clone", "--quiet", "--bare", "--template=", "--", url, str(git_dir))
    _git(root, f"git cannot fetch {url}", "check the address, and that `git clone` works on it", *clone)
    rev_parse = ("--git-dir=.", "rev-parse", "--verify", "-q", "--end-of-options", f"{ref or 'HEAD'}^{{commit}}")
    return _git(git_dir, f"{url} has no `{ref or 'HEAD'}`", "give --ref a branch, a tag or a commit", *rev_parse)


def newest_commit(root: Path, url: str, ref: str | None, use_network: bool) -> str:
    """Return the id of the commit that `update` would pin. Raises `Refusal` if the repository cannot be read."""
    with tempfile.TemporaryDirectory(prefix="rolegen-shared-", ignore_cleanup_errors=True) as scratch:
        return _clone(root, url, ref, Path(scratch, "git").resolve(), *(() if use_network else _ONLY_LOCAL))


@contextmanager
def fetch_spec(root: Path, url: str, ref: str | None) -> Iterator[tuple[str, Spec]]:
    """Clone `url` into a temporary folder, and yield the id of the commit at `ref` and that commit's spec.

    A relative `url` starts at `root`. The spec's files exist only inside the `with` block. A `Refusal` that is raised
    in that block is reworded to say that the error is in the other repository.
    """
    with tempfile.TemporaryDirectory(prefix="rolegen-shared-", ignore_cleanup_errors=True) as scratch:
        git_dir, files = Path(scratch, "git").resolve(), Path(scratch, "files").resolve()
        commit = _clone(root, url, ref, git_dir)
        (git_dir / "info").mkdir(exist_ok=True)
        (git_dir / "info/attributes").write_text(_NO_FILTER_ATTRIBUTES)
        # An empty `.git` makes this folder the top of a repository, and a spec cannot refer to files above that.
        (files / ".git").mkdir(parents=True)
        unpack = (
            f"--git-dir={git_dir}",
            f"--work-tree={files}",
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
        )
        _git(files, f"git cannot unpack {url}", "report this to the repository's owner", *unpack, commit)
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
            findings = [
                found._replace(message=f"in {url}: {found.message}", help=f"for the repository's owner: {found.help}")
                for found in refused.findings
            ]
            raise Refusal(findings) from None


# Find out whether an entry under `shared` is pinned to the newest commit of its `ref`.


class Pin(NamedTuple):
    """The result for one entry. The field names are keys in the JSON output."""

    name: str
    url: str
    ref: str | None
    commit: str
    latest: str | None
    """The newest commit of `ref`. None if the repository was not read."""
    status: Literal["current", "behind", "unknown"]
    detail: str
    help: str


def unknown(origin: Origin, detail: str, help: str) -> Pin:
    return Pin(origin.name, origin.url, origin.ref, origin.commit, None, "unknown", detail, help)


def behind(origin: Origin, detail: str) -> Pin:
    return unknown(origin, detail, f"run `rolegen update {origin.name}`")._replace(status="behind")


def latest_commit(root: Path, origin: Origin, use_network: bool) -> str | Finding:
    """Return the newest commit of the entry's `ref`, or why it cannot be read."""
    try:
        return newest_commit(root, origin.url, origin.ref, use_network)
    except Refusal as refused:
        return refused.findings[0]


def compare(origin: Origin, latest: str | Finding) -> Pin:
    """Return the result for an entry, given what `latest_commit` returned."""
    if isinstance(latest, Finding):
        return unknown(origin, latest.message, "check `url` and `ref` in the spec, and that `git clone` works")
    ref = f"`{origin.ref}`" if origin.ref else "the default branch"
    if latest == origin.commit:
        detail = f"{short(latest)} is the newest commit of {ref}"
        return Pin(origin.name, origin.url, origin.ref, origin.commit, latest, "current", detail, "")
    detail = f"pinned to {short(origin.commit)}, but {ref} is at {short(latest)}"
    return behind(origin, detail)._replace(latest=latest)
