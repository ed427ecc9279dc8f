"""After random work, the gate must agree with a small model that never parses a verdict or asks git."""

import random

import pytest
from support.agents import act
from support.gating import COVERED
from support.samples import needs_posix

pytestmark = needs_posix
CONTENTS = [b"A = 1\n", b"B = 1\n", b"A = 1\r\n", b"\x89PNG\r\n\0", b"\x89PNG\n\0"]
NAMES = ["src/a.py", "src/b.py", "src/deep/Makefile", "src/my file.py"]


class Work:
    """Each action changes both the project and the model. A file's state is its bytes and its executable bit."""

    def __init__(self, project, chance):
        self.project, self.chance = project, chance
        self.base = {"src/a.py": (b"A = 1\n", False), "src/b.py": (b"B = 1\n", False)}
        self.files = dict(self.base)
        self.passed = {}  # for each path and state, whether the latest verdict on it was a pass
        self.failed_in = []
        self.count = 0
        self.is_loosened = False

    def changed(self):
        return sorted(path for path in {*self.base, *self.files} if self.base.get(path) != self.files.get(path))

    def blocked(self):
        return [path for path in self.changed() if not self.passed.get((path, self.files.get(path)))]

    def put(self, path, state):
        if state is None:
            del self.files[path]
            (self.project.root / path).unlink()
        else:
            self.files[path] = state
            self.project.write(path, state[0]).chmod(0o755 if state[1] else 0o644)

    def present(self):
        return [path for path in NAMES if path in self.files]

    def edit(self):
        self.put(self.chance.choice(NAMES), (self.chance.choice(CONTENTS), False))

    def change_mode(self):
        path = self.chance.choice(self.present())
        self.put(path, (self.files[path][0], not self.files[path][1]))

    def delete(self):
        if len(self.present()) > 1:
            self.put(self.chance.choice(self.present()), None)

    def rename(self):
        old, new = self.chance.choice(self.present()), self.chance.choice(NAMES)
        if old != new:
            self.put(new, self.files[old])
            self.put(old, None)

    def give_verdict(self, value, text, judged):
        self.count += 1
        files = [f"docs/review-{self.count}.md"]
        if value == "FAIL":
            self.failed_in += files
        elif judged:  # a FAIL is answered in its own file
            files += self.failed_in
        act(self.project, "verifier", dict.fromkeys(files, f"verdict: {value}\n{text}\n"))
        self.passed |= {(path, self.files.get(path)): value == "PASS" for path in judged}

    def verify_files(self):
        known = sorted({*self.base, *self.files})
        listed = self.chance.sample(known, 2)
        style = self.chance.choice(["checked: {}, {}", "checked:\n- `{}`\n- {}", "checked: {}:1-2; **{}**."])
        remark = self.chance.choice(["", "\nnote: did not open src/a.py", "\nNot opened:\n- src/a.py\n- src/b.py"])
        self.give_verdict(self.chance.choice(["PASS", "PASS", "FAIL"]), style.format(*listed) + remark, listed)

    def verify_folder(self):
        if not self.is_loosened:  # otherwise the guard does not know that the folder's files are covered
            self.give_verdict(self.chance.choice(["PASS", "FAIL"]), "checked: src/", self.changed())

    def pass_with_remark(self):
        remark = self.chance.choice(
            ["src/a.py (not src/b.py)", "src/, except src/b.py", "\n- src/a.py\n- not src/b.py"]
        )
        self.give_verdict("PASS", f"checked: {remark}", [])

    def fail_without_list(self):
        if not self.is_loosened:
            self.give_verdict("FAIL", "mismatches:\n- wrong", self.changed())

    def format(self):
        for file in (*self.project.root.glob("docs/review-*"), *self.project.root.glob(".rolegen/receipts/*")):
            file.write_text(file.read_text().replace("\n", "\n\n", 1))

    def damage_receipt(self):
        for file in sorted(self.project.root.glob(".rolegen/receipts/*"))[-1:]:
            whole = file.read_bytes()
            file.write_bytes(whole[: self.chance.randrange(len(whole) - 2)])
            result = self.project.run("gate", "check", "--since", "main")
            assert result.code == 1 and "damaged" in result.err
            file.write_bytes(whole)

    def edit_spec(self):
        self.is_loosened = not self.is_loosened
        self.project.render(COVERED.replace("covers: [src/**]", "covers: [docs/**]") if self.is_loosened else COVERED)

    def commit(self):
        self.project.commit()

    def start_merging_main(self):
        """Someone else adds an unverified file to `main`, and this branch starts to merge it."""
        self.commit()
        self.count += 1
        path = f"src/theirs{self.count}.py"
        self.project.git("switch", "-q", "main")
        self.put(path, (b"theirs\n", False))
        self.base[path] = self.files[path]
        self.project.commit()
        self.project.git("switch", "-q", "work")
        self.project.git("merge", "-q", "--no-ff", "--no-commit", "main")


ACTIONS = [
    *[Work.edit] * 3,
    *[Work.verify_files] * 3,
    *(Work.change_mode, Work.delete, Work.rename, Work.verify_folder, Work.pass_with_remark, Work.fail_without_list),
    *(Work.format, Work.damage_receipt, Work.edit_spec, Work.commit, Work.start_merging_main),
]


@pytest.mark.parametrize("seed", range(5))
def test_the_gate_agrees_with_the_model(covered, seed):
    chance = random.Random(seed)
    work, done = Work(covered, chance), []
    for action in chance.choices(ACTIONS, k=45):
        action(work)
        done.append(action.__name__)
        result = covered.run("gate", "check", "--since", "main", "--format", "json")
        blocked = sorted(file["path"] for file in result.json["files"] if not file["passed"])
        assert blocked == work.blocked(), " ".join(done)
        assert result.code == bool(blocked)
