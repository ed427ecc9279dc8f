"""`gate check` on changed files. `unverified` returns the condition of each covered file that has not passed."""

import random

import pytest
from support.agents import verify
from support.gating import COVERED, SPEC, VERDICT, unverified
from support.samples import GATE


@pytest.fixture
def covered(gated):
    """A project whose gate covers `src/**`. `base` is the commit from before the test's changes."""
    gated.write("src/b.py", "B = 1\n")
    gated.render(COVERED)
    gated.base = gated.commit()
    return gated


def test_each_kind_of_change_needs_a_pass(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.git("mv", "src/b.py", "src/c.py")
    covered.write("src/new file.py", "")
    covered.write("docs/free.md", "")
    assert list(unverified(covered)) == ["src/a.py", "src/b.py", "src/c.py", "src/new file.py"]
    assert "src/c.py: blocked (missing)" in covered.run("gate", "check").out
    verify(covered, "src/a.py, src/b.py, src/c.py, src/new file.py")
    covered.commit()
    assert unverified(covered, "--since", covered.base) == {}
    covered.write("src/a.py", "A = 3\n")
    assert unverified(covered, "--since", covered.base) == unverified(covered, "src/a.py") == {"src/a.py": "stale"}


def test_a_verdict_on_a_folder_passes_only_the_files_that_were_in_it(covered):
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/")
    covered.write("src/c.py", "")
    assert unverified(covered) == {"src/c.py": "missing"}


def test_a_sign_off_replaces_a_pass_but_does_not_override_a_fail(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.git("rm", "-q", "src/b.py")
    covered.ok("gate", "accept", "src/a.py", "src/b.py", "--reason", "read it")
    assert unverified(covered) == {}
    verify(covered, "src/a.py", "FAIL")
    assert unverified(covered) == {"src/a.py": "failed"}


def test_a_verdict_with_no_receipt_counts_only_where_none_is_required(covered):
    covered.write("src/a.py", "A = 2\n")
    covered.write(VERDICT, "verdict: PASS\nchecked: src/a.py\n")
    assert list(unverified(covered)) == ["src/a.py"]
    covered.render(GATE + "gate: {covers: src/**}\n")
    assert unverified(covered) == {}
    covered.commit()
    covered.write("src/a.py", "A = 3\n")
    assert unverified(covered) == {"src/a.py": "stale"}


def test_changes_on_the_base_branch_do_not_block_a_pull_request_or_its_merge_commit(covered):
    covered.git("switch", "-qc", "work")
    covered.write("src/a.py", "A = 2\n")
    verify(covered, "src/a.py")
    covered.commit()
    covered.git("switch", "-q", "-")
    covered.write("src/b.py", "unverified, but not by this branch")
    tip = covered.commit()
    covered.git("switch", "-q", "work")
    assert unverified(covered, "--since", tip) == {}
    covered.git("switch", "-q", "--detach", tip)
    covered.git("merge", "-q", "--no-edit", "work")
    assert unverified(covered, "--since", tip) == {}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (SPEC + "gate: {on_stop: true}\n", "no effect without `covers`"),
        (GATE + "gate: {covers: src/**, on_stop: true}\n", "enforce: true"),
        ("roles: {}\ngate: {covers: src/**}\n", "no role gives a verdict"),
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(project, spec, expected):
    project.write("rolegen.yaml", spec)
    result = project.run("render")
    assert result.code == 2 and expected in result.err


class Model:
    """A reference model of the gate: a changed file passes if the latest verdict on its current content is PASS."""

    def __init__(self, files):
        self.base, self.files, self.verdicts = dict(files), dict(files), {}

    def unverified(self):
        changed = [path for path in {*self.base, *self.files} if self.base.get(path) != self.files.get(path)]
        return sorted(path for path in changed if self.verdicts.get((path, self.files.get(path))) != "PASS")


class Steps:
    """The random actions. Each is applied to the real project and, if it should affect the gate, to the model."""

    def __init__(self, project, rng):
        self.project, self.rng, self.count = project, rng, 0
        self.model = Model({"src/a.py": "A = 1\n", "src/b.py": "B = 1\n"})

    def edit(self, path=None):
        path = path or f"src/{self.rng.choice('abc')}.py"
        self.model.files[path] = text = self.rng.choice(["A = 1\n", "B = 1\n", "C = 1\n"])
        self.project.write(path, text)

    def delete(self):
        if self.model.files.pop("src/b.py", None):
            (self.project.root / "src/b.py").unlink()

    def verify(self):
        known = sorted({*self.model.base, *self.model.files})
        listed, value = self.rng.sample(known, 2), self.rng.choice(["PASS", "PASS", "FAIL"])
        self.count += 1
        verify(self.project, ", ".join(listed), value, f"docs/review-{self.count // 2}.md")
        self.model.verdicts |= {(path, self.model.files.get(path)): value for path in listed}

    def touch(self):
        for file in (*self.project.root.glob("src/*"), *self.project.root.glob("docs/*")):
            file.touch()

    def format(self):
        for file in (*self.project.root.glob("docs/*"), *self.project.root.glob(".rolegen/receipts/*")):
            file.write_text(file.read_text().replace("\n", "\n\n"))

    def commit(self):
        self.project.commit()

    def merge(self):
        self.commit()
        self.count += 1
        self.project.git("switch", "-qc", f"side-{self.count}")
        self.edit(f"src/side{self.count}.py")
        self.verify()
        self.commit()
        self.project.git("switch", "-q", "-")
        self.project.git("merge", "-q", "--no-ff", "--no-edit", "-")


@pytest.mark.parametrize("seed", range(8))
def test_the_gate_agrees_with_the_reference_model_after_random_actions(covered, seed):
    rng = random.Random(seed)
    steps = Steps(covered, rng)
    names = ["edit", "edit", "verify", "verify", "delete", "touch", "format", "commit", "merge"]
    for number in range(40):
        name = rng.choice(names)
        getattr(steps, name)()
        assert list(unverified(covered, "--since", covered.base)) == steps.model.unverified(), (number, name)
