import os
import subprocess
import sys

import pytest
from support.samples import SHARED, corpus, needs_shared


@needs_shared
def test_the_whole_corpus_is_read(project):
    for name, rows in corpus().items():
        folder = project.at(project.root / name)
        paths = [folder.write(row["path"], row["text"].encode()) for row in rows]
        assert folder.run("lint", *paths).code in (0, 1)


@needs_shared
@pytest.mark.parametrize("job", ["cases", "descriptions"])
def test_the_shared_scores(job):
    data = [*SHARED.glob("cases/*.txt")] if job == "cases" else [SHARED / "corpus/labels.jsonl", "--min", "0.95"]
    env = os.environ | {"ROLEGEN": os.path.join(os.path.dirname(sys.executable), "rolegen")}
    done = subprocess.run([sys.executable, SHARED / "tools/score.py", job, *data], env=env, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
