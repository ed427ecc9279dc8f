import json

import pytest
from support.linting import SCOUT
from support.rules import WHEN


@pytest.fixture
def repo(project):
    """A project whose role has one wrong statement, on line 7. `repo.answer` gives findings to `factcheck`."""
    project.role(body="The code is in `lib/app.py`.\nEvery command needs a MediatR handler.", description=WHEN)
    project.write("AGENTS.md", "# Rules\n\nMediatR was removed. Call services directly.\n")
    project.write("lib/app.py", "PORT = 8080\n")
    project.commit()

    def finding(**changes):
        evidence = {"path": "AGENTS.md", "line": 3, "quote": "MediatR was removed."}
        record = {
            "path": SCOUT,
            "line": 7,
            "quote": "needs a MediatR handler",
            "why": "It is gone.",
            "evidence": evidence,
        }
        return json.dumps(record | changes)

    def answer(*lines, read=("scout",)):
        end = [] if read is None else [json.dumps({"read": list(read)})]
        project.write("reply.jsonl", "\n".join([*lines, *end]).encode())
        return project.run("factcheck", "--answers", "reply.jsonl")

    project.finding, project.answer = finding, answer
    return project
