"""Validate the verdicts that a run gave, and write a receipt for each one that passes or fails."""

from __future__ import annotations

import os

from ..kernel import files, journal, receipts, verdicts
from ..kernel.contents import Contents, verdict_digest
from ..kernel.entries import Listed, Resolver
from ..kernel.trees import WorkingTree
from . import checked_files, state
from .checked_files import CheckedFiles
from .messages import format_paths
from .run import Location, Run

MAX_RECORDED_OUTSIDE_ZONE = 100
_MAX_REASON_LENGTH = 300
_MAX_RECORDED_UNCLEAR = 5
_LIST_FORM = (
    "List only what you opened, as `checked: src/a.py, tests/`: files, folders or globs, from the project's root, "
    "separated by commas. What git ignores does not count. Put any remark on a line of its own, starting with `note:`."
)


class VerdictChecker:
    """Checks the verdicts of one run. `check_all` fills in `problems`, `given` and `has_work_changed`."""

    def __init__(self, run: Run, outside_zone: list[str]) -> None:
        self.run = run
        self.outside_zone = outside_zone
        """The files outside the role's zone that changed during the run. Each receipt records them."""
        self.form = run.role["verdict"]
        """The format of the role's verdict, as `verdicts` describes it. None if the role gives no verdict."""
        self.problems: list[str] = []
        """Messages that tell the role what to fix."""
        self.given: list[journal.GivenVerdict] = []
        """The verdicts that got a receipt, for the journal."""
        self.has_work_changed = False
        """Whether a passing verdict lists a file that changed during the run."""

    def check_all(self) -> None:
        """Check each verdict file that the run wrote, or the reply if the role has no verdict file."""
        if not self.form:
            return
        if not self.form["file"]:
            self._check(Location(self.run.root, ""), self.run.reply.encode("utf-8", "replace"))
            return
        written = self.run.written_verdicts()
        for location in written:
            self._check(location, state.read_bytes(*location))
        if not written:
            self.problems.append(f"No verdict was written to `{self.form['file']}`. Write it with your editing tool.")

    def _check(self, location: Location, data: bytes) -> None:
        verdict = verdicts.parse(files.text_of(data), self.form)
        if verdict.value is None:
            expected = verdicts.describe_first_line(self.form)
            self.problems.append(f"The first line of {_describe(location)} must be exactly {expected}.")
        value = verdict.value or verdict.failing_value
        if value is None:
            return

        contents = Contents(WorkingTree(location.root), self.run.zones.records, self.run.zones.tasks)
        listed = Resolver(contents, location.path).resolve(verdict.checked)
        self._check_list(location, listed, verdict.passed)
        record = self._passed_files if verdict.passed else self._failed_files
        content = record(location, contents, listed)
        receipt = receipts.Receipt(
            role=self.run.event.role,
            client=self.run.event.client,
            value=value,
            passed=verdict.passed,
            verdict=location.path or None,
            digest=verdict_digest(data),
            checked=content.checked,
            files=content.files,
            # A reply is not committed, so its words stay out of the receipt.
            unclear=[entry if location.path else "…" for entry in listed.unclear[:_MAX_RECORDED_UNCLEAR]],
            outside_zone=self.outside_zone[:MAX_RECORDED_OUTSIDE_ZONE],
            inferred=self.run.is_author_inferred(location),
        )
        written, key = self.run.state.receipts, os.path.join(*location)
        written[key] = receipts.write(location.root, receipt, written.get(key))  # a second try replaces the first

        reason = "; ".join(verdict.mismatches)[:_MAX_REASON_LENGTH]
        self.given.append({"file": receipt.verdict, "value": value, "passed": verdict.passed, "reason": reason})

    def _check_list(self, location: Location, listed: Listed, passed: bool) -> None:
        """Add a problem if the list is unclear or empty. For a FAIL, that matters only if the gate covers files."""
        covers = self.run.zones.covers
        if listed.unclear and (passed or covers):
            unclear = format_paths(entry.replace("`", "") for entry in listed.unclear)
            self.problems.append(f"In {_describe(location)}, {unclear} is not a path of this project. {_LIST_FORM}")
        elif not listed.paths and (covers or (passed and location.path)):
            self.problems.append(f"{_describe(location)} must have a `checked:` line. {_LIST_FORM}")

    def _passed_files(self, location: Location, contents: Contents, listed: Listed) -> CheckedFiles:
        """Return what a pass applies to.

        An unclear entry, such as "except b.py", may limit the others, so then none.
        """
        if listed.unclear or not listed.paths:
            return CheckedFiles({}, {})
        content = checked_files.collect(contents, listed.paths, self.run.zones.covers)
        if task := self._task_of(location):
            content.checked[task] = contents.of_file(task, is_task=True)
        if changed := checked_files.mark_changes(self.run, location, contents, content):
            self.has_work_changed = True
            self.problems.append(
                f"{format_paths(changed)} changed while you checked. "
                f"Check the current version, and write {_describe(location)} again."
            )
        return content

    def _failed_files(self, location: Location, contents: Contents, listed: Listed) -> CheckedFiles:
        """Return what a FAIL applies to. If its list is unclear or empty, that is all of the current work.

        If it names none of the work, it also applies to what the verdict that it replaces had listed.
        """
        covers = self.run.zones.covers
        is_vague = bool(listed.unclear) or not listed.paths
        names_work = contents.covered(covers, listed.paths) or any(map(contents.is_group, listed.paths))
        replaced = self._replaced_entries(location) if is_vague or (location.path and not names_work) else []
        entries = [*listed.paths, *contents.without_ignored(replaced)]
        return checked_files.collect(contents, entries, covers, all_work=is_vague)

    def _replaced_entries(self, location: Location) -> list[str]:
        """Return what this role's previous verdict in the same file, or its previous reply, listed."""
        place = self.run.event.role, location.path or None
        earlier = receipts.read_all(location.root, but=set(self.run.state.receipts.values()))
        return next((list(each.checked) for each in reversed(earlier) if (each.role, each.verdict) == place), [])

    def _task_of(self, location: Location) -> str | None:
        """Return the task that the verdict file is named after, if there is exactly one.

        That task counts as checked even if the verdict does not list it.
        """
        if not location.path:
            return None
        tasks = state.task_files(location.root, self.run.zones)
        matching = [task for task in tasks if verdicts.path_for(self.form["file"], task) == location.path]
        return matching[0] if len(matching) == 1 else None


def _describe(verdict: Location) -> str:
    return f"`{verdict.path}`" if verdict.path else "the reply"
