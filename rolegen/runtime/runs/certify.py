"""Check the verdicts that a run gave, and leave a receipt for each that is well formed."""

from __future__ import annotations

import os

from ..kernel import checked, digests, files, journal, receipts, verdicts
from . import sight, state
from .run import Place, Run
from .words import listed

MAX_RECORDED_STRAYS = 100
_MAX_REASON = 300


class Certifier:
    """`problems` are what the role must mend. `has_moved` says that the work changed while it was checked."""

    def __init__(self, run: Run, strays: list[str]) -> None:
        self.run, self.strays = run, strays
        self.form = run.role["verdict"]
        self.problems: list[str] = []
        self.given: list[journal.Given] = []
        self.has_moved = False

    def certify_all(self) -> None:
        if not self.form:
            return
        if not self.form["file"]:
            self._certify(Place(self.run.root, ""), self.run.reply.encode("utf-8", "replace"))
            return
        written = self.run.written_verdicts()
        for place in written:
            self._certify(place, state.read_text(*place))
        if not written:
            self.problems.append(f"No verdict was written to `{self.form['file']}`. Write it with your editing tool.")

    def _certify(self, place: Place, data: bytes) -> None:
        verdict = verdicts.parse(files.text_of(data), self.form)
        what = f"`{place.path}`" if place.path else "the reply"
        if verdict.value is None:
            self.problems.append(f"The first line of {what} must be exactly {verdicts.first_lines(self.form)}.")
            return
        tree = digests.Digests(place.root, self.run.zones.records, self.run.zones.tasks)
        named = checked.read(tree, verdict.checked, place.path)
        seen = sight.take(self.run, place, tree, named.paths, self._task_of(place) if named.paths else None)
        if verdict.passed:
            self._find_faults(what, bool(place.path), named, seen)
        self._leave_receipt(place, data, verdict, seen)
        reason = "; ".join(verdict.mismatches)[:_MAX_REASON]
        file = place.path or None
        self.given.append({"file": file, "value": verdict.value, "passed": verdict.passed, "reason": reason})

    def _task_of(self, place: Place) -> str | None:
        """The one task that the verdict is named after. It is part of what was checked, listed or not."""
        if not place.path:
            return None
        tasks = state.tasks_in(place.root, self.run.zones)
        own = [task for task in tasks if verdicts.path_for(self.form["file"], task) == place.path]
        return own[0] if len(own) == 1 else None

    def _find_faults(self, what: str, is_file: bool, named: checked.Checked, seen: sight.Sight) -> None:
        if named.unclear:
            unclear = listed(entry.replace("`", "") for entry in named.unclear)
            self.problems.append(f"In {what}, {unclear} names no file. Give each path from the project's root.")
        elif not named.paths and (is_file or self.run.zones.covers):
            self.problems.append(f"{what} must have a `checked:` line with the paths that were opened.")
        if seen.moved:
            self.has_moved = True
            moved = listed(seen.moved)
            self.problems.append(f"{moved} changed while you checked. Check it as it is now, and write {what} anew.")

    def _leave_receipt(self, place: Place, data: bytes, verdict: verdicts.Verdict, seen: sight.Sight) -> None:
        run = self.run
        receipt = receipts.Receipt(
            role=run.event.role,
            client=run.event.client,
            value=verdict.value,
            passed=verdict.passed,
            verdict=place.path or None,
            digest=digests.of_verdict(data),
            checked=seen.checked,
            files=seen.files,
            outside_zone=self.strays[:MAX_RECORDED_STRAYS],
            inferred=run.is_inferred(place),
        )
        key = os.path.join(*place)
        run.state.receipts[key] = receipts.write(place.root, receipt, run.state.receipts.get(key))
