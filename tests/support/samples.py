"""Sample specs, and the data that lies beside the checkout."""

import json
import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the shared test data is not beside the checkout")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs symbolic links or a POSIX shell")

DONE = "Use when work is claimed done."
GATE = f"""\
version: 1
roles:
  executor:
    description: Use when a task is ready to be built.
    write: [src/**, docs/**]
    prompt: Build it.
  verifier:
    kind: verifier
    description: {DONE}
    write: docs/review-*.md
    prompt: Check it.
  scout:
    description: Use when you need to know where something is.
    write: none
    prompt: Look.
"""


def corpus():
    """The public role files, by repository."""
    repositories = {}
    if SHARED.is_dir():
        for line in (SHARED / "corpus/files.jsonl").read_bytes().splitlines():
            row = json.loads(line)
            repositories.setdefault(row["repo"], []).append(row)
    return repositories
