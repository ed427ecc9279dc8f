"""Earlier versions of the rules, from git. Without git, or past a shallow clone's edge, there are none."""

import re
from pathlib import Path
from typing import NamedTuple

from rolegen.core.findings import Refusal
from rolegen.core.source import MAX_PROSE_BYTES, Source, decode
from rolegen.core.tree import repository_root
from rolegen.runtime.kernel.git import git, git_text

MAX_COMMITS = 200
_CHANGE = re.compile(r":\d+ \d+ ([0-9a-f]+) [0-9a-f]+ [MD]\t(.+)")


class Version(NamedTuple):
    """A rules file as it was until `commit` changed it; an empty `commit` is the working tree."""

    source: Source
    commit: str


def earlier_versions(root: Path, paths: list[str]) -> list[Version]:
    """Newest first."""
    if repository_root(root) is None:
        return []
    inside = [f":(literal){path}" for path in paths if not path.startswith("../")]
    options = [
        "--raw",
        "--no-abbrev",
        "--no-renames",
        "--relative",
        "--format=%h",
        f"--max-count={MAX_COMMITS}",
    ]
    log = git_text(root, "log", *options, "--", *(inside if len(inside) < 500 else ["*.md", "*.mdc"]))
    if not log:
        return []
    wanted = [(f"HEAD:./{path}", path, "") for path in paths if "\n" not in path]
    commit = ""
    for line in log.split("\n"):
        if change := _CHANGE.match(line):
            wanted.append((change[1], change[2], commit))
        elif line and line[0] != ":":
            commit = line[:12]
    names = "".join(f"{name}\n" for name, _, _ in wanted).encode("utf-8", "surrogateescape")
    blobs = git(root, "cat-file", "--batch", stdin=names)
    if not blobs:
        return []
    versions, offset = [], 0
    for _, path, commit in wanted:
        end = blobs.index(b"\n", offset)
        head, offset = blobs[offset:end].split(), end + 1
        if len(head) == 3 and head[2].isdigit():
            data = blobs[offset : offset + int(head[2])]
            offset += len(data) + 1
            try:
                if head[1] == b"blob" and len(data) <= MAX_PROSE_BYTES:
                    versions.append(Version(decode(path, data), commit))
            except Refusal:
                continue
    return versions


def text_before(root: Path, commit: str, path: str) -> str:
    """What `path` held just before `commit`."""
    return git_text(root, "cat-file", "blob", f"{commit + '^' if commit else 'HEAD'}:./{path}") or ""
