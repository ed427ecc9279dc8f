"""A stretch of history that ends in the current files, and everything in it that can pass or fail a change."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from rolegen.core.cache import cached
from rolegen.gate.model import Gate, parse_verdict
from rolegen.gate.receipts import Receipts, is_receipt, is_same_text, verdict_digest
from rolegen.guard.kernel import globs, receipts, trees, verdicts, zones
from rolegen.guard.kernel.contents import Entries, task_digest
from rolegen.guard.kernel.git import git_text
from rolegen.guard.kernel.judge import Merge
from rolegen.guard.kernel.receipts import ANY, CHANGED, Change, Receipt
from rolegen.guard.kernel.work import Changes, Commit, changes_by_commit
from rolegen.old_formats.receipts import with_changes
from rolegen.project.history import History
from rolegen.spec.model import SPEC_NAMES, Role, Spec

Revision = tuple[Commit, str, str]
"""A commit, and the versions of one file before and after it."""


class Commits:
    """`commits` are oldest first. The uncommitted changes are added as the last one."""

    def __init__(self, gate: Gate, commits: list[Commit]) -> None:
        self.gate, self.all = gate, [*commits, gate.uncommitted]
        self.revisions: dict[str, list[Revision]] = {}
        for commit in self.all:
            for path, (before, after) in commit.changes.items():
                self.revisions.setdefault(path, []).append((commit, before, after))
        self.position = {commit.id: index for index, commit in enumerate(self.all)}
        self._merge_bases: dict[str, str | None] = {}

    @cached_property
    def receipts(self) -> Receipts:
        """Those in the current tree, and those that these commits added. So deleting a FAIL does not lift it."""
        added = {
            path: after.partition(":")[2]
            for path in filter(is_receipt, self.revisions)
            for commit, _, after in self.revisions[path]
            if after and commit.id
        }
        return Receipts(self.gate.tree, self.gate.history, added)

    def verdicts(self, paths: Collection[str]) -> list[Receipt]:
        """Return the receipts, each with its `changes`, and stand-ins for the verdicts that count without one."""
        gate, found = self.gate, self.receipts.all
        current = [each for each in found if each.version == receipts.VERSION]
        earlier = [each for each in found if each.version < receipts.VERSION]
        if gate.versions.staged and any(each.version < 3 for each in earlier) and not self._is_staged_as_on_disk(paths):
            earlier = [each for each in earlier if each.version == 3]  # the others are compared with the disk
        judged = (
            {(each.role, name, change.after) for each in current for name, change in each.changes.items()}
            if earlier
            else ()
        )
        for each in with_changes(earlier, paths, gate.contents, gate.contents_for):
            kept = {
                path: change for path, change in each.changes.items() if (each.role, path, change.after) not in judged
            }
            current.append(each if each.passed else each._replace(changes=kept))
        answers = {name: each for each in current if each.role for name in each.replaces}
        for _, each in self.stand_ins:
            # The verdict that answers a FAIL lists all its work. A folder in the FAIL may also hold earlier work.
            answer = answers.get(each.name)
            kept = {path: change for path, change in each.changes.items() if not answer or answer.change_of(path)}
            current.append(each._replace(changes=kept))
        return current

    def _is_staged_as_on_disk(self, paths: Collection[str]) -> bool:
        return not trees.WorkingTree(str(self.gate.root)).changes_from(self.gate.tree, paths.__contains__)

    def merges(self, path: str, version: str) -> Iterator[Merge]:
        """Yield the merges that made a version of a file, unless it was written in one of their parents."""
        makers = [commit for commit, _, after in self.revisions.get(path, ()) if after == version]
        for commit in makers if all(len(commit.parents) == 2 for commit in makers) else ():
            if commit.id not in self._merge_bases:
                self._merge_bases[commit.id] = git_text(self.gate.root, "merge-base", *commit.parents)
            sides = (self._merge_bases[commit.id], commit.parents[1])
            base, theirs = (self.gate.version_at(each, path) for each in sides)
            yield Merge(base, commit.changes[path][0], theirs)

    # The spec that was in force

    def spec_in(self, commit: str) -> Spec | None:
        """Return the spec in a commit, or for "" the current one. It is read only for the commits that changed it."""
        source = self._spec_commits.get(commit, commit)
        return self.gate.spec_at(source) if commit else self.gate.spec

    @cached_property
    def _spec_commits(self) -> dict[str, str]:
        """For each commit, the one that last changed the spec. A merge is compared with its first parent."""
        sources = {*SPEC_NAMES, zones.FILE, self.gate.spec.shared_covers}
        sources.update(role.source.path for role in self.gate.spec.roles)
        found: dict[str, str] = {}
        for commit in self.all[:-1]:
            is_unchanged = commit.parents and sources.isdisjoint(commit.changes)
            found[commit.id] = found.get(commit.parents[0], commit.parents[0]) if is_unchanged else commit.id
        return found

    # Verdict files that have no receipt

    @cached_property
    def stand_ins(self) -> list[tuple[Commit, Receipt]]:
        """A stand-in receipt for each verdict that counts without one, with the commit that brought it.

        A FAIL counts for as long as its file has it. A pass counts only if the spec does not require receipts.
        Each applies to the files as they were in that commit.
        """
        gate, owners = self.gate, self._unrecorded_files()
        if not owners:
            return []
        texts = gate.texts(each for path in owners for _, *pair in self.revisions[path] for each in pair)
        now: dict[str, str] = {}
        unjudged: dict[str, set[str]] = {role.name: set() for role in gate.verifiers}
        found: list[tuple[Commit, Receipt]] = []
        failed: list[dict[str, Change]] = []
        for commit in self.all:
            work = {path: after for path, (_, after) in commit.changes.items() if not gate.contents.is_record(path)}
            if len(commit.parents) > 1:  # a merge does not answer a FAIL
                for changes in failed:
                    merged = [path for path in changes.keys() & work if changes[path].after == now[path]]
                    changes.update((path, Change(work[path], {})) for path in merged)
            now |= work
            for paths in unjudged.values():
                paths.update(work)
            first = len(found)
            for path in owners.keys() & commit.changes.keys() if len(commit.parents) < 2 or not commit.id else ():
                role, (before, after) = owners[path], commit.changes[path]
                data = texts[after] if commit.id else gate.read(path)
                is_new = data and not is_same_text(data, texts[before])
                if data and is_new and (receipt := self._stand_in(commit, role, path, data, now, unjudged[role.name])):
                    changes = dict(receipt.changes)
                    found.append((commit, receipt._replace(changes=changes)))
                    failed += [] if receipt.passed else [changes]
            for _, receipt in found[first:]:
                unjudged[receipt.role or ""].difference_update(receipt.changes if receipt.passed else ())
        return found

    @cached_property
    def latest_stand_ins(self) -> dict[str | None, Receipt]:
        """By verdict file."""
        return {receipt.verdict: receipt for _, receipt in self.stand_ins}

    def _unrecorded_files(self) -> dict[str, Role]:
        """Return the verdict files in these commits that may count without a receipt, each with its verifier."""
        gate, found = self.gate, {}
        for role in gate.verifiers:
            if not role.verdict or not role.verdict.file:
                continue
            paths, form = [path for path in self.revisions if globs.matches(role.verdict.file, path)], role.verdict.form
            gate.tree.preload_texts(paths)
            for path in paths:
                recorded = self.receipts.on_verdict(path)
                data = gate.read(path) if path in gate.tree.files else None
                if not recorded and not gate.spec.needs_receipts:
                    found[path] = role
                elif data and verdicts.may_fail(data, form):
                    # For earlier releases: their receipt of a FAIL with no list applies to nothing.
                    usable = (each for each in recorded if each.role and (each.version > 2 or each.checked))
                    if not any(self.receipts.records(each, path, data) for each in usable):
                        found[path] = role
        return found

    def _stand_in(
        self, commit: Commit, role: Role, path: str, data: bytes, now: dict[str, str], unjudged: set[str]
    ) -> Receipt | None:
        """`now` has each changed file's version in the commit. `unjudged` are those that no earlier verdict passed."""
        gate, verdict = self.gate, parse_verdict(role, data)
        if verdict.passed:
            counts = not (gate.spec.needs_receipts or verdict.mismatches or self.receipts.on_verdict(path))
        else:
            counts = verdict.failing_value is not None and is_same_text(data, gate.read(path))
        listed = gate.listed_in(verdict, path) if counts else None
        if listed is None or (verdict.passed and listed.is_vague):
            return None
        entries = ["."] if listed.is_vague else listed.paths
        judged = {entry for entry in entries if entry in now}
        if len(judged) < len(entries) and any(map(gate.contents.is_group, entries)):
            judged.update(filter(Entries(entries).containing, unjudged if verdict.passed else now))
        written = gate.workspace.modified(path) or 0
        newer = {file for file in judged if not commit.id and (gate.workspace.modified(file) or 0) > written}
        changes = {file: Change(CHANGED if file in newer else now[file], {ANY: None}) for file in judged}
        checked = {entry: CHANGED if entry in newer else self._value_at(commit, entry) for entry in listed.paths}
        name = receipts.name_without_receipt(path, verdict_digest(data))
        value = verdict.value or verdict.failing_value
        return Receipt(role.name, verdict.passed, checked, changes, value=value, verdict=path, name=name)

    def _value_at(self, commit: Commit, entry: str) -> str | None:
        """Return what a receipt would have had for an entry in a commit, or `CHANGED` for a folder changed since."""
        gate, position = self.gate, self.position[commit.id]
        if entry not in self.revisions and gate.contents.is_group(entry):
            is_changed = self._last_change_in(entry) > position
            return CHANGED if is_changed else gate.contents.of(entry)
        revisions = self.revisions.get(entry, ())
        version = next((before for each, before, _ in revisions if self.position[each.id] > position), None)
        if version is None:
            return gate.contents.of(entry)
        return task_digest(self.task_texts[version]) if globs.covers(gate.spec.gate.tasks, entry) else version or None

    @cached
    def _last_change_in(self, group: str) -> int:
        inside = filter(Entries([group]).containing, self.revisions)
        work = (path for path in inside if self.gate.contents.is_work(path))
        return max((self.position[self.revisions[path][-1][0].id] for path in work), default=-1)

    @cached_property
    def task_texts(self) -> dict[str, bytes]:
        """The content of each version of a task in these commits."""
        tasks = (path for path in self.revisions if globs.covers(self.gate.spec.gate.tasks, path))
        return self.gate.texts(version for path in tasks for _, *pair in self.revisions[path] for version in pair)


@cached
def known_changes(history: History) -> dict[str, Changes]:
    """Return the changes in a history that is read anyway, so that git need not compare its commits twice."""
    folder = git_text(history.root, "rev-parse", "--show-prefix") or ""
    return changes_by_commit(history.answers.log.result() or (), folder)


def as_receipt(commit: Commit, kind: str, paths: Iterable[str], role: str | None = None) -> Receipt:
    """Return a stand-in receipt that passes what one commit did to these files."""
    changes = {path: Change(commit.changes[path][1], {commit.changes[path][0]: None}) for path in paths}
    return Receipt(role, True, {}, changes, by=commit.author, name=f"{kind} {commit.id}", kind=kind)


def is_exempt(commit: Commit, spec: Spec | None) -> bool:
    """Return whether a spec exempts a commit's author. A merge is never exempt, because it brings others' work."""
    if spec is None or len(commit.parents) > 1 or not commit.id:
        return False
    return not {commit.author.casefold(), commit.email.casefold()}.isdisjoint(map(str.casefold, spec.gate.exempt))
