"""What a render would change, and what stands in its way. Nothing here writes."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Place, Refusal, refusal
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import MAX_BYTES
from rolegen.core.workspace import Workspace
from rolegen.project import conflicts, marker


@dataclass(slots=True)
class Plan:
    """`blocked` are changes that would lose someone's work; `kept` are leftovers that were edited.

    `owners` names the role behind each generated file, changed or not.
    `adopted` holds the digests of the hand-written files that `import` has read.
    `upgrades` are the paths that change only because another release of rolegen wrote them.
    """

    workspace: Workspace
    source: str
    changes: list[Change] = field(default_factory=list)
    blocked: list[Finding] = field(default_factory=list)
    kept: list[Finding] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    owners: dict[str, str | None] = field(default_factory=dict)
    adopted: dict[str, str] = field(default_factory=dict)
    upgrades: set[str] = field(default_factory=set)
    newer: dict[str, str] = field(default_factory=dict)
    """The files that would change although a newer release wrote them, each with that release."""
    unchanged: int = 0
    _folders: dict[str, str] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return self.workspace.root

    def locate(self, path: str) -> str:
        """`path` with the links in its folders followed. A file that is itself a link is not followed."""
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = real_path(self.workspace, folder)
        return name if self._folders[folder] == "." else f"{self._folders[folder]}/{name}"

    def existing(self, path: str) -> bytes | None:
        """Return what is at `path` now: None if nothing is, and no bytes for a broken link."""
        if not self.workspace.exists(path):
            return b"" if self.workspace.is_link(path) else None
        if not self.workspace.is_file(path) or self.workspace.size(path) > MAX_BYTES:
            raise refusal("this is not a file that rolegen could replace", "move it away", Place(path))
        return self.workspace.read_bytes(path, MAX_BYTES)

    def fail(self, refused: Refusal) -> None:
        self.errors += [finding for finding in refused.findings if finding not in self.errors]

    def put(self, path: str, text: str, role: str | None = None, may_be_formatted: bool = True) -> None:
        """Plan a file that is rolegen's alone."""
        real = self.locate(path)
        if real in self.owners:
            hint = "give each client a folder of its own (replace any link), or drop one of the targets"
            folder = Place(path.rpartition("/")[0])
            raise refusal("this folder is another client's too", hint, folder)
        self.owners[real] = role
        old, stamped = self.existing(real), marker.stamp(text, self.source)
        if old is not None:
            current = marker.text_of(old)
            is_link = self.workspace.is_link(real)
            stamp = marker.read_stamp(current)
            if not is_link and stamp and self._is_up_to_date(stamp, text, may_be_formatted):
                self.unchanged += 1
                return
            if stamp and is_newer(stamp.release):
                self.newer[real] = stamp.release
            objection = "is a link" if is_link else self._objection(current, text)
            if objection and self.adopted.get(real) != marker.digest(current):
                hint = "take it into the spec with `rolegen import --update`, or pass --force to overwrite it"
                self.blocked.append(Finding(Place(real), f"this file {objection}", hint))
            if b"\r\n" in old[:200]:
                stamped = stamped.replace("\n", "\r\n")
        self.changes.append(Change(real, old, stamped.encode()))

    def check(self) -> None:
        """Raise `Refusal` if the plan cannot be carried out, even with --force."""
        for path, release in self.newer.items():
            raise newer_release(Place(path), release)
        if self.errors:
            raise Refusal(self.errors)

    def _is_up_to_date(self, stamp: marker.Stamp, text: str, may_be_formatted: bool) -> bool:
        """Return whether a file holds `text`. It does not matter which release wrote it."""
        if stamp.is_early or not stamp.intact or stamp.source != self.source:
            return False
        if not may_be_formatted and stamp.text != text:
            return False
        if stamp.rendered_digest:
            return stamp.rendered_digest == marker.digest(text)
        try:
            return bool(json.loads(stamp.text) == json.loads(text))
        except ValueError:
            return False

    def _objection(self, current: str, text: str) -> str | None:
        """A conflict is no hand edit: both of its sides are in git."""
        sides = conflicts.sides(current)
        stamp = marker.read_stamp(sides[0] if sides else current)
        if stamp is None:
            return "was not written by rolegen"
        if not stamp.intact and not sides and marker.words_digest(stamp.text) != marker.words_digest(text):
            return "was edited after rolegen wrote it"
        return None if self.owns(stamp) else f"was rendered from {stamp.source}"

    def owns(self, stamp: marker.Stamp) -> bool:
        """A source that is gone was renamed, as far as anyone can tell."""
        return stamp.source == self.source or not self.workspace.exists(stamp.source)

    def retire(self, path: str) -> None:
        """Remove a file that this source once produced or imported, unless someone has edited it since."""
        real = self.locate(path)
        if real in self.owners or not self.workspace.is_file(real):
            return
        old = self.existing(real)
        text = marker.text_of(old or b"")
        sides = conflicts.sides(text)
        stamp = marker.read_stamp(sides[0] if sides else text)
        if real in self.adopted:
            is_intact = self.adopted[real] == marker.digest(text)
        elif stamp and stamp.source == self.source and not self.workspace.is_link(real):
            is_intact = stamp.intact or bool(sides)
        else:
            return
        self.owners[real] = None
        if stamp and is_newer(stamp.release):
            self.newer[real] = stamp.release
        if is_intact:
            self.changes.append(Change(real, old, None))
        else:
            message = f"{self.source} does not produce this file, but it was edited, so it stays"
            hint = "delete it, or keep it as your own, without any `Generated by rolegen` line"
            self.kept.append(Finding(Place(real), message, hint, severity="warning"))
