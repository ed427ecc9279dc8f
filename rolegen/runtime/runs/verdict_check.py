"""Validate the verdicts that a run gave, and write a receipt for each one whose first line is valid."""

from __future__ import annotations

import os

from ..kernel import checked, digests, files, journal, receipts, verdicts
from . import checked_files, state
from .checked_files import CheckedFiles
from .messages import format_paths
from .run import Location, Run

MAX_RECORDED_OUTSIDE_ZONE = 100
_MAX_REASON_LENGTH = 300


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
            return
        tree = digests.Digests(location.root, self.run.zones.records, self.run.zones.tasks)
        listed = checked.read(tree, verdict.checked, location.path)
        task = self._task_of(location) if listed.paths else None
        content = checked_files.collect(self.run, location, tree, listed.paths, task)
        if verdict.passed:
            self._check_listed_paths(location, listed, content)
        self._write_receipt(location, data, verdict, content)
        reason = "; ".join(verdict.mismatches)[:_MAX_REASON_LENGTH]
        file = location.path or None
        self.given.append({"file": file, "value": verdict.value, "passed": verdict.passed, "reason": reason})

    def _task_of(self, location: Location) -> str | None:
        """Return the task that the verdict file is named after, if there is exactly one.

        That task counts as checked even if the verdict does not list it.
        """
        if not location.path:
            return None
        tasks = state.task_files(location.root, self.run.zones)
        matching = [task for task in tasks if verdicts.path_for(self.form["file"], task) == location.path]
        return matching[0] if len(matching) == 1 else None

    def _check_listed_paths(self, location: Location, listed: checked.Checked, content: CheckedFiles) -> None:
        """Add a problem if a passing verdict lists an unknown path, no path, or a file that changed during the run."""
        verdict_name = _describe(location)
        must_list_paths = bool(location.path or self.run.zones.covers)
        if listed.unclear:
            unknown = format_paths(entry.replace("`", "") for entry in listed.unclear)
            self.problems.append(f"In {verdict_name}, {unknown} names no file. Give each path from the project's root.")
        elif must_list_paths and not listed.paths:
            self.problems.append(f"{verdict_name} must have a `checked:` line with the paths that were opened.")
        if content.changed_during_run:
            self.has_work_changed = True
            changed = format_paths(content.changed_during_run)
            self.problems.append(
                f"{changed} changed while you checked. Check the current version, and write {verdict_name} again."
            )

    def _write_receipt(self, location: Location, data: bytes, verdict: verdicts.Verdict, content: CheckedFiles) -> None:
        run = self.run
        receipt = receipts.Receipt(
            role=run.event.role,
            client=run.event.client,
            value=verdict.value,
            passed=verdict.passed,
            verdict=location.path or None,
            digest=digests.of_verdict(data),
            checked=content.checked,
            files=content.files,
            outside_zone=self.outside_zone[:MAX_RECORDED_OUTSIDE_ZONE],
            inferred=run.is_author_inferred(location),
        )
        key = os.path.join(*location)
        earlier_name = run.state.receipts.get(key)  # a role that was sent back replaces its first receipt
        run.state.receipts[key] = receipts.write(location.root, receipt, earlier_name)


def _describe(verdict: Location) -> str:
    return f"`{verdict.path}`" if verdict.path else "the reply"
