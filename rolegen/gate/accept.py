"""`gate accept`: a person's sign-off, on a task and its verdicts as they stand, or on a covered file."""

from rolegen.gate import tasks
from rolegen.gate.check import Gate
from rolegen.gate.proof import read_text
from rolegen.runtime.kernel import digests, receipts
from rolegen.runtime.kernel.git import git_text


def sign_off(gate: Gate, path: str, reason: str) -> str:
    """Returns the name of the receipt's file."""
    tree = gate.freshness.tree
    is_task = not tasks.is_covered(gate.spec, path)
    covers: dict[str, str | None] = {}
    checked = {}
    for role in gate.spec.roles if is_task else ():
        if verdict := tasks.verdict_path(role, path):
            data = read_text(gate.root, verdict)
            covers[verdict] = None if data is None else digests.of_verdict(data)
            checked.update({entry: tree.of(entry) for entry in gate.listed_in(role, verdict)})
    checked[path] = tree.of_file(path, is_task)
    person = git_text(gate.root, "config", "user.name")
    receipt = receipts.Receipt(None, True, checked, by=person, reason=reason, task=path, covers=covers)
    return receipts.write(str(gate.root), receipt)
