"""Validate the verdicts that a run gave, and write a receipt for each one that passes or fails.

A pass is recorded only for what the verifier can have seen and did not write. If a file changed during the run, or
the guard does not know what it held at the start, the verifier is told to check it again.
"""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from ..event import Event, format_paths
from ..kernel import files, globs, journal, receipts, snapshot, verdicts
from ..kernel.contents import TASK, text_digest_of, verdict_digest
from ..kernel.edits import Edits
from ..kernel.entries import Listed, Resolver
from ..kernel.git import git
from ..kernel.receipts import CHANGED, OWN, Change, Receipt
from ..kernel.work import earlier_work
from ..kernel.zones import RECEIPTS, Zones
from . import state
from .review import Review
from .run import Run, edited_files

_MAX_REASON_LENGTH = 300
_MAX_RECORDED_UNCLEAR = 5
_LIST_FORM = (
    "List only what you judged, as `checked: src/a.py, tests/`: files, folders or globs, from the project's root, "
    "separated by commas. What git ignores does not count. Put any remark on a line of its own, starting with `note:`."
)
_NO_STARTING_POINT = (
    "The guard does not know what the files held when you began. "
    "Read them again as they are now, and only then give your verdict again."
)


class Location(NamedTuple):
    root: str
    """The project's root in one of its worktrees."""
    path: str
    """Relative to `root`. It is empty for a verdict that is given in the reply."""

    def __str__(self) -> str:
        return f"`{self.path}`" if self.path else "the reply"

    @property
    def full(self) -> str:
        return os.path.join(self.root, self.path)


class VerdictChecker:
    """Checks the verdicts of one run. `check_all` fills in `problems` and `given`, and updates the run's state."""

    def __init__(self, run: Run, outside_zone: list[str]) -> None:
        self.run, self.zones, self.name = run, run.zones, run.event.role or ""
        self.outside_zone = outside_zone
        self.form = run.role["verdict"]
        self.problems: list[str] = []
        """Messages that tell the role what to fix."""
        self.given: list[journal.GivenVerdict] = []
        self._first_look = dict(run.state.second_look)
        """What the verifier was told at its first stop, if this is the second."""

    def check_all(self) -> None:
        """Check each verdict file that the run wrote, or the reply if the role has no verdict file."""
        reply = Location(self.run.root, "")
        written = self._written_verdicts() if self.form["file"] else {reply: True}
        for location, is_certain in written.items():
            if not is_certain:
                self.problems.append(f"Someone else may have written {location}. Write it with your editing tool.")
            elif location.path:
                self._check(location, files.read_text_bytes(*location))
            else:
                self._check(location, self.run.reply.encode("utf-8", "replace"))
        if not written:
            self.problems.append(f"No verdict was written to `{self.form['file']}`. Write it with your editing tool.")
        if self.problems and self.run.state.is_late and not self.run.state.second_look:
            self.problems.append(_NO_STARTING_POINT)
            for location in written or [reply]:
                self._look_again(location, None)

    # Who wrote a verdict

    def _written_verdicts(self) -> dict[Location, bool]:
        """Return the verdict files that this run may have written, each with whether nobody else can have."""
        run, found = self.run, {}
        is_alone = run.event.names_role_in_hooks or not self._had_company()
        for entry in run.own_entries:
            for path in entry.get("paths", ()):
                file = Location(entry["root"], path)
                now = files.signature(file.full)
                if self.zones.verdict_owner(path) == self.name and now not in (
                    None,
                    entry.get("signatures", {}).get(file.full),
                ):
                    found[file] = is_alone and not self._may_be_overwritten(file)
        if found and run.event.names_role_in_hooks and run.others_may_have_used_shell:
            return found  # any further verdict is attributed to the other agent's command
        by_others = edited_files(run.other_entries, run.root)
        is_only_writer = run.may_have_used_shell and not run.others_may_have_used_shell
        for path, change in run.changes(run.root).items():
            file = Location(run.root, path)
            is_candidate = self.zones.verdict_owner(path) == self.name and change != "deleted"
            if is_candidate and file not in found and path not in by_others and self._has_new_text(file):
                found[file] = is_only_writer if run.event.names_role_in_hooks else is_alone
        return found

    def _had_company(self) -> bool:
        """Return whether a role that gives no verdict ran at the same time."""
        started = (entry["role"] for entry in self.run.other_entries if entry["event"] == "start")
        return self.run.state.had_company or not all(map(self.zones.verdict_form, started))

    def _may_be_overwritten(self, file: Location) -> bool:
        """Return whether, after this role's last edit of the file, another agent's call came before it last changed."""
        now = files.signature(file.full)
        for entry in reversed(self.run.entries):
            before = entry.get("signatures", {}).get(file.full, now)
            if before != now and not self.run.may_be_own(entry):
                return True
            if before != now and entry["event"] == "edit":
                break
        return False

    def _has_new_text(self, file: Location) -> bool:
        """Return whether a verdict is new, and not just formatted, restored or brought by git."""
        digest = verdict_digest(files.read_text_bytes(*file))
        own = self.run.state.receipts.values()
        recorded = ((each.verdict, each.digest) for each in receipts.read_all(file.root) if each.name not in own)
        if digest == self._text_at(self.run.state.snapshots[file.root], file) or (file.path, digest) in recorded:
            return False
        return file.path in snapshot.dirty(file.root)

    def _text_at(self, taken: dict[str, Any], file: Location, is_task: bool = False) -> str:
        """Return the digest that a verdict or a task had in a snapshot."""
        if file.path in taken["texts"]:
            return str(taken["texts"][file.path])
        return text_digest_of(git(file.root, "cat-file", "blob", f"{taken['head']}:./{file.path}") or b"", is_task)

    # What a verdict says

    def _check(self, location: Location, data: bytes) -> None:
        verdict = verdicts.parse(files.text_of(data), self.form)
        if verdict.value is None:
            expected = verdicts.describe_first_line(self.form)
            self.problems.append(f"The first line of {location} must be exactly {expected}.")
        value = verdict.value or verdict.failing_value
        if value is None:
            return
        written = self.run.state.receipts
        unseen = {*self.run.changes(location.root), *(f"{RECEIPTS}/{name}" for name in written.values())}
        review = Review(self.zones, location.root, unseen)
        listed = Resolver(review.contents, location.path).resolve(verdict.checked)
        self._check_list(location, listed, verdict.passed)
        receipt = Receipt(
            self.name,
            verdict.passed,
            checked={},
            client=self.run.event.client,
            value=value,
            verdict=location.path or None,
            digest=verdict_digest(data),
            # A reply is not committed, so its words stay out of the receipt.
            unclear=[entry if location.path else "…" for entry in listed.unclear[:_MAX_RECORDED_UNCLEAR]],
            has_mismatches=verdict.passed and bool(verdict.mismatches),
            has_checks_not_run=verdict.has_checks_not_run,
            outside_zone=self.outside_zone,
            inferred=not self.run.event.names_role_in_hooks,
        )
        if receipt.has_mismatches:
            self.problems.append(
                f"{location} says {value}, but lists mismatches. If the work has a fault, fail it. "
                "Put a check that you could not run on a `not run:` line, and a remark on a `note:` line."
            )
        elif not verdict.passed:
            receipt = self._fail(review, receipt, listed)
        elif not listed.is_vague:
            receipt = self._pass(review, receipt, listed, location)
        written[location.full] = receipts.write(location.root, receipt, written.get(location.full))

        reason = "; ".join(verdict.mismatches + verdict.findings)[:_MAX_REASON_LENGTH]
        self.given.append({"file": receipt.verdict, "value": value, "passed": verdict.passed, "reason": reason})

    def _check_list(self, location: Location, listed: Listed, passed: bool) -> None:
        """Add a problem if the list is unclear or empty. For a FAIL, that matters only if the gate covers files."""
        if listed.unclear and (passed or self.zones.covers):
            unclear = format_paths(entry.replace("`", "") for entry in listed.unclear)
            self.problems.append(f"In {location}, {unclear} is not a path of this project. {_LIST_FORM}")
        elif not listed.paths and (self.zones.covers or (passed and location.path)):
            self.problems.append(f"{location} must have a `checked:` line. {_LIST_FORM}")

    def _checked(self, review: Review, receipt: Receipt, listed: Listed) -> dict[str, str | None]:
        """Return the value of each listed entry, and of the task that the verdict file is named after."""
        review.contents.preload(listed.paths)
        checked = {entry: review.contents.of(entry) for entry in listed.paths}
        if receipt.verdict:
            tasks = (path for glob in self.zones.tasks if glob[0] != "!" for path in _matching(review.root, glob))
            named = {task for task in tasks if verdicts.path_for(self.form["file"], task) == receipt.verdict}
            named = {task for task in named if globs.covers(self.zones.tasks, task)}
            if len(named) == 1:
                checked.update({task: review.contents.of_file(task, is_task=True) for task in named})
        return checked

    def _changes(self, review: Review, entries: list[str], may_look_back: bool) -> dict[str, Change]:
        """Return the changes of the files in `entries`. If the work has none there, look at earlier commits."""
        index = review.contents.index(entries)

        def is_listed(path: str) -> bool:
            return bool(index.containing(path)) and review.contents.is_work(path)

        versions = review.versions(self.name, is_listed)
        if may_look_back and self.zones.covers and not any(map(review.is_covered, versions)):
            earlier = earlier_work(review.tree).versions(is_listed)
            versions.update(
                {path: each for path, each in earlier.items() if path in entries or review.is_covered(path)}
            )
        return Edits(review.tree).changes(versions)

    def _earlier_verdicts(self, review: Review, receipt: Receipt) -> list[Receipt]:
        """Return the verifier's receipts in the same file, or on the same task, that nothing has replaced yet."""
        tasks = [entry for entry, value in receipt.checked.items() if (value or "").startswith(TASK)]
        own = [each for each in review.receipts if review.is_by(each, self.name) and each.verdict == receipt.verdict]
        if not receipt.verdict and receipt.checked:
            own = [each for each in own if any(task in each.checked for task in tasks)]
        replaced = {name for each in own if each.checked.keys() >= set(tasks) for name in each.replaces}
        return [each for each in own if each.name not in replaced]

    def _fail(self, review: Review, receipt: Receipt, listed: Listed) -> Receipt:
        """Return a FAIL with what it applies to. If its list is unclear or empty, that is all of the current work."""
        receipt = receipt._replace(checked=self._checked(review, receipt, listed))
        has_other_work = review.work.base and review.versions(self.name, review.is_covered)
        if listed.is_vague:
            changes = self._changes(review, ["."], may_look_back=False)
        else:
            changes = self._changes(review, listed.paths, may_look_back=not has_other_work)
        earlier = self._earlier_verdicts(review, receipt)
        if not receipt.verdict and not receipt.checked and earlier:  # a reply with no list is on the last reply's task
            earlier = earlier[-1:]
            tasks = {entry: value for entry, value in earlier[0].checked.items() if (value or "").startswith(TASK)}
            receipt = receipt._replace(checked={**tasks})
        if not any(map(review.is_covered, changes)):  # then it withdraws the verdict that it replaces
            for each in earlier:
                for path, change in each.changes.items():
                    if change.after == review.tree.version(path):
                        changes[path] = change
        return receipt._replace(changes=changes, replaces=[each.name for each in earlier])

    def _pass(self, review: Review, receipt: Receipt, listed: Listed, location: Location) -> Receipt:
        """Return a pass with the changes that it is good for, and the verdicts that it replaces."""
        checked = self._checked(review, receipt, listed)
        changes = self._changes(review, listed.paths, may_look_back=True)
        receipt = receipt._replace(checked=checked, changes=changes)
        replaces = [each.name for each in self._earlier_verdicts(review, receipt)]
        in_same_file = (each for each in review.receipts if receipt.verdict and each.verdict == receipt.verdict)
        replaces += [each.name for each in in_same_file if not each.passed and review.is_by(each, self.name)]
        replaces += self._answered_fails(review, receipt, location)
        unseen = self._unseen(review, location, receipt)
        index = review.contents.index(checked)
        for path, marker in unseen.items():
            checked.update(dict.fromkeys(index.containing(path), CHANGED))
            if path in changes:
                changes[path] = Change(marker, {})
        return receipt._replace(replaces=sorted(set(replaces)))

    def _answered_fails(self, review: Review, receipt: Receipt, location: Location) -> list[str]:
        """Return the names of the FAILs on the same work. Tell the verifier of one that stands on other work.

        The work is the same if the verdict file is. Otherwise the pass must list all the files that the FAIL does, and
        may list more only if one of those has changed since.
        """
        judged = set(filter(review.is_covered, receipt.changes))
        fails = review.fails(self.name, judged) if judged else []
        in_work = judged.union(review.versions(self.name, review.is_covered)) if fails else judged
        paths = receipts.by_recorded_name(in_work)
        answered = []
        for fail in fails:
            failed = {paths[name]: change for name, change in fail.changes.items() if name in paths}
            same = [path for path, change in failed.items() if change.is_same(receipt.changes.get(path))]
            answers = [each for each in review.receipts if fail.name in each.replaces]
            standing = [
                path for path in same if not any(failed[path].is_same(each.change_of(path)) for each in answers)
            ]
            if not standing:
                continue
            was_undone = any(name not in paths and review.is_covered(name) for name in fail.changes)
            is_same_work = judged >= set(failed) and (judged == set(failed) or was_undone or len(same) < len(failed))
            was_told = not receipt.verdict and self.run.state.was_sent_back
            if is_same_work or was_told or (receipt.verdict and fail.verdict == receipt.verdict):
                answered.append(fail.name)
            else:
                again = f"write your verdict in `{fail.verdict}` too" if fail.verdict else "list it again"
                self.problems.append(
                    f"An earlier verdict on other work failed {format_paths(standing)}, which has not changed since. "
                    f"If you have judged it and the fault is gone, {again}. If not, leave it out of {location}."
                )
        return answered

    # What the verifier can have seen

    def _unseen(self, review: Review, location: Location, receipt: Receipt) -> dict[str, str]:
        """Return `CHANGED` or `OWN` for each judged file that the pass is not good for, and tell the verifier."""
        index = review.contents.index(receipt.checked)

        def is_judged(path: str) -> bool:
            return bool(index.containing(path)) and not review.contents.is_record(path)

        changed = self._changed_since_read(review, location)
        found = {*receipt.changes, *receipt.checked} if changed is None else set(filter(is_judged, changed))
        own = set(filter(is_judged, self.own_changes(review)))
        if own:
            self.problems.append(
                f"You may have changed {format_paths(sorted(own))} yourself, and a verifier cannot pass its own work. "
                "Leave it as it is, and say in your reply that a new verifier must check it."
            )
        if changed is None:
            self.problems.append(_NO_STARTING_POINT)
        elif found - own:
            self.problems.append(
                f"{format_paths(sorted(found - own))} changed while you checked. "
                f"Check the current version, and write {location} again."
            )
        if found:
            self._look_again(location, None if changed is None else found)
        return {**dict.fromkeys(found, CHANGED), **dict.fromkeys(own, OWN)}

    def _look_again(self, location: Location, told: set[str] | None) -> None:
        """Take a new starting point for the files that the verifier is told to check again. None is all files."""
        looks = self.run.state.second_look
        look = looks.get(location.root) or {"files": [], "verdicts": {}}
        looks[location.root] = {
            "snapshot": state.take_snapshot(self.zones, self.run.event, location.root),
            "files": None if told is None or look["files"] is None else [*look["files"], *told],
            "verdicts": {**look["verdicts"], location.path: files.signature(location.full)},
        }

    def _changed_since_read(self, review: Review, location: Location) -> set[str] | None:
        """Return the files that the verifier may have read in another version, or None if that may be any file."""
        run, root = self.run, location.root
        first, look = run.state.snapshots.get(root), self._first_look.get(root)
        changed = None
        if first and not run.state.is_late:
            changed = self._changed_since(review, first, run.changes(root)) | edited_files(run.other_entries, root)
        if look is None or (location.path and look["verdicts"].get(location.path) == files.signature(location.full)):
            return changed
        since_told = self._changed_since(review, look["snapshot"], snapshot.changes(root, look["snapshot"]))
        return since_told if look["files"] is None else since_told | (changed or set()).difference(look["files"])

    def _changed_since(self, review: Review, taken: dict[str, Any], changes: dict[str, str]) -> set[str]:
        """Return the files among `changes`, but not a task of which only the status or the formatting has changed."""
        return {
            path.rstrip("/")
            for path in changes
            if not globs.covers(self.zones.tasks, path)
            or self._text_at(taken, Location(review.root, path), True) != review.contents.of_file(path, is_task=True)
        }

    def own_changes(self, review: Review) -> set[str]:
        """Return the files that this agent may have changed, in this run or in an earlier one."""
        run, record = self.run, f"{self.run.event.run_file}.own"
        first = run.state.snapshots.get(review.root)
        suspected = {path: "" for path in run.own_changes(review.root) if not review.contents.is_record(path)}
        own = self._changed_since(review, first, suspected) if first else set()
        if run.event.agent_id:
            earlier = files.load_json(record) or {}
            is_same_run = run.state.was_sent_back  # then another agent's edit on top does not clear the file
            own.update(path for path, version in earlier.items() if is_same_run or review.tree.version(path) == version)
            if own:
                files.save_json(record, {path: review.tree.version(path) for path in own})
        return own


def remember_own_changes(zones: Zones, event: Event) -> None:
    """Before a verifier that was cut off starts again, note which files its commands may have changed."""
    earlier = state.load(event.run_file)
    run = Run(zones, event, earlier) if earlier and not earlier.was_sent_back else None
    if run and run.may_have_used_shell:
        VerdictChecker(run, []).own_changes(Review(zones, run.root))


def _matching(root: str, glob: str) -> list[str]:
    """Return the files that a glob matches. This walks the disk, so it also finds files that git ignores."""
    prefix = globs.prefix(glob)
    candidates = [prefix] if os.path.isfile(os.path.join(root, prefix)) else snapshot.walk(root, prefix)
    return [path for path in candidates if globs.matches(glob, path)]
