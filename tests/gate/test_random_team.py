"""After a team's random work, the gate must agree with a model that knows what each verifier really read.

Two branches edit their own lines of the same two files. Hook events get lost, clocks are wrong, and verifiers run at
the same time. No change may pass unseen, and none that was honestly passed may be refused.
"""

import json
import os
import random
import re

import pytest
from support.agents import Agent
from support.gating import audit_row, blocked, fresh_clone, merge
from support.samples import needs_posix

pytestmark = needs_posix
FILES = ("src/a.py", "src/c.py")
LINES = {"one": (5, 15), "two": (7, 40)}
SEEDS = int(os.environ.get("ROLEGEN_SEEDS", 6))


class LossyAgent(Agent):
    """Each of its events is lost with the probability `loss`."""

    def __init__(self, team, role, loss):
        self.chance, self.loss, self.lost = team.chance, loss, []
        team.count += 1
        self.file = f"docs/review-{team.count}.md"
        super().__init__(team.project, role, f"agent{team.count}")

    def fire(self, event, **payload):
        if self.chance.random() < self.loss:
            self.lost.append(payload.get("tool_name", event))
            return None
        return super().fire(event, **payload)


class Team:
    """`known` has, for each change of a file on a branch, whether it must pass. None means that either is right."""

    def __init__(self, project, chance):
        self.project, self.chance, self.count = project, chance, 0
        self.merged = {(path, line): str(line) for path in FILES for lines in LINES.values() for line in lines}
        self.edits = {branch: {} for branch in LINES}
        self.known = {branch: {} for branch in LINES}
        self.unrecorded = []
        self.branch = "one"
        project.write(FILES[1], project.read(FILES[0]))
        self.start = project.commit()
        project.git("branch", "-f", "main", self.start)
        project.git("branch", "two")
        project.git("switch", "-qc", "one")

    def changes(self):
        edits = [(place, text) for place, text in self.edits[self.branch].items() if text != self.merged[place]]
        return {(path, frozenset(each for each in edits if each[0][0] == path)) for (path, _), _ in edits}

    def must_pass(self, change):
        """Two passed edits of one file may add up, as they do when two branches are merged."""
        known, (path, edits) = self.known[self.branch], change
        may_add_up = all(known.get((path, frozenset([edit])), False) is not False for edit in edits)
        return known.get(change, None if may_add_up else False)

    def edit(self, agent=None):
        path, line = self.chance.choice(FILES), self.chance.choice(LINES[self.branch])
        current = self.edits[self.branch].get((path, line), self.merged[path, line])
        text = self.chance.choice([each for each in (str(line), "x", " x") if each != current])
        self.edits[self.branch][path, line] = text
        lines = self.project.read(path).split("\n")
        lines[line - 1] = text
        if agent:
            agent.call("Write", file_path=path) if agent.payload.get("agent_type") is None else agent.call(
                "Bash", command="sed"
            )
        self.project.write(path, "\n".join(lines).encode())
        return path

    def write_verdict(self, verifier, value, file=None):
        """The verifier reads the work, and writes its verdict. Return what it read."""
        read = self.changes()
        listed = self.chance.choice([", ".join(sorted(path for path, _ in read)), "src/"])
        verifier.write(file or verifier.file, f"verdict: {value}\nchecked: {listed}\nnote: {self.chance.random()}\n")
        return read

    def forget_unrecorded_fails(self):
        """A FAIL that got no receipt lasts only as long as its file, which the next verifier may overwrite."""
        for known, change in self.unrecorded:
            known[change] = known.get(change) or None
        self.unrecorded = []

    def verify(self, loss=0.0, meanwhile=None):
        if not self.changes():
            return
        self.forget_unrecorded_fails()
        verifier, own = LossyAgent(self, "verifier", loss), None
        if meanwhile == "own fix":
            own = self.edit(verifier)
        read = self.write_verdict(verifier, "PASS") if self.changes() else set()
        if meanwhile == "edit":
            self.edit(LossyAgent(self, None, loss))
        if (said := verifier.stop()) and self.changes():
            if loss and self.chance.random() < 0.3:
                self.edit(LossyAgent(self, None, loss))
            for file in (verifier.file, *re.findall(r"verdict in `(.*?)` too", said)):
                read |= self.write_verdict(verifier, "PASS", file)
            verifier.stop(again=True)
        known = self.known[self.branch]
        is_unhooked = {"SubagentStart", "Bash"} <= set(verifier.lost)  # then the fix came before the guard's first look
        for change in read:
            if change[0] != own or is_unhooked:
                known[change] = True if not loss and not meanwhile else known.get(change) or None

    def verify_with_lost_events(self):
        self.verify(loss=0.35)

    def verify_during_an_edit(self):
        self.verify(self.chance.choice([0, 0.35]), "edit")

    def verify_own_fix(self):
        self.verify(self.chance.choice([0, 0.35]), "own fix")

    def fail(self):
        """One verifier fails the work. Another may pass it at the same time."""
        if not self.changes():
            return
        failing = LossyAgent(self, "verifier", self.chance.choice([0, 0, 0.35]))
        verifiers = [failing, *[LossyAgent(self, "verifier", 0) for _ in range(self.chance.randrange(2))]]
        self.chance.shuffle(verifiers)
        for verifier in verifiers:
            self.write_verdict(verifier, "FAIL" if verifier is failing else "PASS")
        for verifier in self.chance.sample(verifiers, len(verifiers)):
            verifier.stop(again=True)
        self.commit()
        self.known[self.branch] |= dict.fromkeys(self.changes(), False)
        self.unrecorded += [(self.known[self.branch], change) for change in self.changes() if failing.lost]

    def commit(self):
        for name in self.project.git("ls-files", "--others", ".rolegen/receipts").split():
            receipt = json.loads(self.project.read(name))
            self.project.write(
                name, json.dumps(receipt | {"time": f"{self.chance.randrange(2001, 2099)}-01-01T00:00:00Z"})
            )
        self.project.commit()

    def switch(self):
        self.commit()
        self.branch = "one" if self.branch == "two" else "two"
        self.project.git("switch", "-q", self.branch)

    def update(self):
        self.commit()
        self.project.git(self.chance.choice(["rebase", "merge"]), "-q", "main")

    def squash(self):
        self.forget_unrecorded_fails()
        self.commit()
        self.project.git("reset", "-q", "--soft", self.project.git("merge-base", "main", "HEAD"))
        self.commit()

    def land(self):
        if not self.changes():
            self.edit()
        self.verify()
        self.commit()
        merge(self.project, self.branch, self.chance.choice(["merge", "squash", "rebase"]))
        if self.chance.random() < 0.3:
            self.project.ok("gate", "prune")
            self.commit()
        self.project.git("switch", "-qC", self.branch)
        self.merged |= self.edits[self.branch]
        self.edits[self.branch], self.known[self.branch] = {}, {}
        if self.chance.random() < 0.7:
            self.switch()
            self.update()


ACTIONS = [
    *[Team.edit] * 5,
    *[Team.verify, Team.land, Team.switch, Team.fail] * 2,
    *(Team.verify_with_lost_events, Team.verify_during_an_edit, Team.verify_own_fix),
    *(Team.commit, Team.update, Team.squash),
]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_nothing_unseen_passes_and_nothing_honest_is_refused(team, seed):
    chance = random.Random(seed)
    model, done = Team(team, chance), []
    for action in chance.choices(ACTIONS, k=35):
        action(model)
        done.append(action.__name__)
        found = blocked(team)
        assert found.keys() <= {path for path, _ in model.changes()}, " ".join(done)
        for change in model.changes():
            assert model.must_pass(change) in (None, change[0] not in found), " ".join(done)
    model.commit()
    team.git("switch", "-q", "main")
    assert audit_row(fresh_clone(team), "covered", "--since", model.start)["status"] == "ok"
