"""The work in one worktree as a verifier meets it: what has changed, what has not passed, and which FAILs stand."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection
from functools import cached_property

from ..event import format_paths
from ..kernel import files, globs, receipts, verdicts
from ..kernel.contents import Contents, Entries, verdict_digest
from ..kernel.entries import Resolver
from ..kernel.git import git_text
from ..kernel.judge import Answer, Judge, Question
from ..kernel.receipts import Change, Receipt
from ..kernel.trees import WorkingTree, read_versions
from ..kernel.work import Work, branch_base
from ..kernel.zones import RECEIPTS, Zones

_MAX_PATHS_IN_BRIEF = 200


class Review:
    """`unseen` are the paths of the receipts and verdicts to leave out, because they came after the check began."""

    def __init__(self, zones: Zones, root: str, unseen: Collection[str] = ()) -> None:
        self.zones, self.root, self._unseen = zones, root, unseen
        self.tree = WorkingTree(root)
        self.contents = Contents(self.tree, zones.records, zones.tasks)
        self.work = Work(self.tree, branch_base(root))

    @cached_property
    def receipts(self) -> list[Receipt]:
        return [each for each in receipts.read_all(self.root) if f"{RECEIPTS}/{each.name}" not in self._unseen]

    def is_by(self, receipt: Receipt, verifier: str) -> bool:
        return receipt.is_by(verifier, self.zones.roles[verifier]["verdict"]["file"], self.zones.roles)

    def is_covered(self, path: str) -> bool:
        return globs.covers(self.zones.covers, path) and self.contents.is_work(path)

    def versions(self, verifier: str, is_wanted: Callable[[str], object]) -> dict[str, list[str]]:
        """Return the earlier versions of each wanted file that the work has changed."""
        return self.work.versions(is_wanted, () if self.work.base else self._passed_changes(verifier))

    def _passed_changes(self, verifier: str) -> set[tuple[str, str, str]]:
        changes = (change for commit in self.work.commits for change in commit.changes.items())
        pruned = [before for path, (before, after) in changes if path.startswith(RECEIPTS) and not after]
        known = self.receipts + receipts.parse_all(read_versions(self.root, pruned))
        passes = [each for each in known if each.passed and (each.role is None or self.is_by(each, verifier))]
        replaced = {name for each in known for name in each.replaces}
        fails = [each for each in known if not each.passed and each.name not in replaced]
        failed = {(name, change.after) for each in fails for name, change in each.changes.items()}
        committed = {path for commit in self.work.commits for path in commit.changes}
        paths = receipts.by_recorded_name(committed)
        return {
            (paths[name], before, change.after)
            for each in passes
            for name, change in each.changes.items()
            for before in change.before
            if name in paths and (name, change.after) not in failed
        }

    def fails(self, verifier: str, paths: Collection[str]) -> list[Receipt]:
        """Return the verifier's FAILs. One that has no receipt applies to those of `paths` that it lists."""
        found = [each for each in self.receipts if not each.passed and self.is_by(each, verifier)]
        form = self.zones.roles[verifier]["verdict"]
        recorded = {(each.verdict, each.digest) for each in found}
        for file in self.work.versions(lambda path: form["file"] and globs.matches(form["file"], path)):
            data = files.read_text_bytes(self.root, file)
            if file in self._unseen or not verdicts.may_fail(data, form):
                continue
            verdict, digest = verdicts.parse(files.text_of(data), form), verdict_digest(data)
            if verdict.failing_value and (file, digest) not in recorded:
                listed = Resolver(self.contents, file).resolve(verdict.checked)
                entries = Entries(["."] if listed.is_vague else listed.paths)
                changes = {path: Change(self.tree.version(path), {}) for path in filter(entries.containing, paths)}
                name = receipts.name_without_receipt(file, digest)
                found.append(Receipt(verifier, False, {}, changes, verdict=file, name=name))
        return found

    def unpassed(self, verifier: str, is_wanted: Callable[[str], object]) -> dict[str, Answer]:
        """Return the wanted, covered files that the work has changed, and that the verifier has not passed."""
        versions = self.versions(verifier, lambda path: is_wanted(path) and self.is_covered(path))
        if not versions:
            return {}
        merged = self.work.base_tree.files if self.work.base else ()
        known = [each for each in self.receipts if each.role is None or self.is_by(each, verifier)]
        known += [each for each in self.fails(verifier, versions) if not each.time]
        judge = Judge(self.tree, [each for each in known if f"{RECEIPTS}/{each.name}" not in merged])
        starts = {path: self.work.base_tree.version(path) if self.work.base else versions[path][0] for path in versions}
        changes = [(path, start, self.tree.version(path)) for path, start in starts.items()]
        judge.preload(changes)
        answers = {
            path: judge.answer(Question(path, (start,), goal, lambda receipt: True, versions[path]))
            for path, start, goal in changes
            if start != goal
        }
        return {path: answer for path, answer in answers.items() if answer.condition}

    def base_of(self, paths: Collection[str], verifier: str) -> str:
        """Return a commit to compare these files with, to see the whole of their change."""
        if not self.work.base:
            starts = {(path, each[0]) for path, each in self.versions(verifier, paths.__contains__).items()}
            for commit in self.work.commits:
                if commit.parents and any((path, change[0]) in starts for path, change in commit.changes.items()):
                    return commit.parents[0][:12]
        return (self.work.base or self.work.head or "")[:12]

    def brief(self, verifier: str) -> str | None:
        """Return what to tell a verifier as it starts. None if nothing needs its pass."""
        unpassed = self.unpassed(verifier, bool)
        if not unpassed:
            return None
        lines = [f"These files have changed and have not passed: {format_paths(unpassed, _MAX_PATHS_IN_BRIEF)}."]
        if base := self.base_of(unpassed, verifier):
            lines.append(
                f"The base is `{base}`: `git diff {base} -- PATH` shows a change, unless the file is untracked."
            )
        lines.append("If your caller gave you only some of these files, judge and list only those.")
        glob = self.zones.roles[verifier]["verdict"]["file"]
        fails = [fail for answer in unpassed.values() for fail in answer.receipts if not fail.passed]
        if failed_in := dict.fromkeys(fail.verdict for fail in fails if fail.verdict in self.tree.files):
            lines.append(
                f"This work was failed in {format_paths(map(str, failed_in))}. Read that, and write there again."
            )
        elif glob and "*" in glob:
            branch = git_text(self.root, "symbolic-ref", "-q", "--short", "HEAD") or "change"
            name = re.sub(r"[\W_]+", "-", branch.lower())[-40:].strip("-")
            path = globs.fill(glob, f"{name}-{os.urandom(3).hex()}")
            lines.append(f"Write your verdict to `{path}`" + (", unless it is on a task." if self.zones.tasks else "."))
        return " ".join(lines)
