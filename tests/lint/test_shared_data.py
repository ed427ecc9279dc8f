import os
import subprocess
import sys

import pytest
from support.samples import SHARED, corpus, needs_shared


def is_shared_document(path, texts):
    """Return whether a file is Markdown with no header that another file refers to, and so is not a role."""
    name = path.rpartition("/")[2]
    has_no_header = name.endswith(".md") and not texts[path].lstrip("\ufeff").startswith("---")
    return has_no_header and any(name in text for other, text in texts.items() if other != path)


@needs_shared
def test_every_role_in_the_corpus_is_checked_and_the_exit_code_matches_the_findings(project):
    exit_codes = set()
    for name, rows in corpus().items():
        texts = {row["path"]: row["text"] for row in rows}
        folder = project.at(project.root / name)
        paths = [folder.write(path, text.encode()) for path, text in texts.items()]

        role_count = sum(not is_shared_document(path, texts) for path in texts)
        summary = folder.run("lint", *paths).out.splitlines()[-1]
        assert summary.startswith(f"Checked {role_count} role"), name

        result = folder.run("lint", "--format", "json", *paths)
        findings = result.json["findings"]
        for finding in findings:
            assert 1 <= finding["line"] <= len(texts[finding["path"]].splitlines()), (name, finding)
        has_failure = any(finding["severity"] != "note" for finding in findings)
        assert result.code == (1 if has_failure else 0), name
        exit_codes.add(result.code)
    assert exit_codes == {0, 1}, "the corpus has both passing and failing repositories"


@needs_shared
@pytest.mark.parametrize("job", ["cases", "descriptions"])
def test_lint_reaches_the_required_score_on_the_labelled_data(job):
    data = [*SHARED.glob("cases/*.txt")] if job == "cases" else [SHARED / "corpus/labels.jsonl", "--min", "0.95"]
    env = os.environ | {"ROLEGEN": os.path.join(os.path.dirname(sys.executable), "rolegen")}
    done = subprocess.run([sys.executable, SHARED / "tools/score.py", job, *data], env=env, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
