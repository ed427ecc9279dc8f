"""The changes that a render would make, and the problems that would stop it. This module never writes."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Place, Refusal, refusal
from rolegen.core.releases import is_newer, newer_release
from rolegen.core.source import MAX_BYTES
from rolegen.core.workspace import Workspace
from rolegen.project import conflicts, marker

# A file keeps CRLF line endings if it has one within this many bytes of its start.
_LINE_ENDING_SAMPLE = 200


@dataclass(slots=True)
class Plan:
    """The file changes of one render, collected before any of them is made."""

    workspace: Workspace
    source: str
    """The spec's path, as the markers of its generated files name it."""
    changes: list[Change] = field(default_factory=list)
    blocked: list[Finding] = field(default_factory=list)
    """One finding for each change that would overwrite someone's work. These changes need --force."""
    kept: list[Finding] = field(default_factory=list)
    """One warning for each file that the spec no longer produces, but that is kept because it was edited."""
    errors: list[Finding] = field(default_factory=list)
    """The problems that stop the render even with --force."""
    owners: dict[str, str | None] = field(default_factory=dict)
    """Every file that the plan has handled, changed or not, with the name of its role if it has one."""
    imported_digests: dict[str, str] = field(default_factory=dict)
    """The digest of each file that `import` has read, by path. A file that still matches is replaced freely."""
    upgrades: set[str] = field(default_factory=set)
    """The paths that change only because another release of rolegen wrote them."""
    newer: dict[str, str] = field(default_factory=dict)
    """The files that would change although a newer release wrote them, each with that release."""
    unchanged: int = 0
    """The number of files that are already up to date."""
    _real_folders: dict[str, str] = field(default_factory=dict)
    """A cache for `locate`."""

    @property
    def root(self) -> Path:
        return self.workspace.root

    def locate(self, path: str) -> str:
        """Return `path` with the links in its folders followed. A file that is itself a link is not followed."""
        folder, _, name = path.rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = real_path(self.workspace, folder)
        real_folder = self._real_folders[folder]
        return name if real_folder == "." else f"{real_folder}/{name}"

    def _current_bytes(self, path: str) -> bytes | None:
        """Return a file's content, None if there is no such file, or empty bytes for a broken link."""
        if not self.workspace.exists(path):
            return b"" if self.workspace.is_link(path) else None
        if not self.workspace.is_file(path) or self.workspace.size(path) > MAX_BYTES:
            message = "rolegen cannot replace this: it is not a regular file, or it is too large"
            raise refusal(message, "move it away", Place(path))
        return self.workspace.read_bytes(path, MAX_BYTES)

    def fail(self, refused: Refusal) -> None:
        """Record a refusal as an error, so that planning can continue and report every problem at once."""
        self.errors += [finding for finding in refused.findings if finding not in self.errors]

    def add_file(self, path: str, text: str, role: str | None = None, may_be_formatted: bool = True) -> None:
        """Plan to write a fully generated file, with a marker, unless it is already up to date.

        With `may_be_formatted`, a file that only a formatter has changed counts as up to date.
        """
        real = self.locate(path)
        if real in self.owners:
            hint = "give each client a folder of its own (replace any link), or drop one of the targets"
            folder = Place(path.rpartition("/")[0])
            raise refusal("another client's roles are also written to this folder", hint, folder)
        self.owners[real] = role
        old, stamped = self._current_bytes(real), marker.stamp(text, self.source)
        if old is not None:
            current = marker.text_of(old)
            is_link = self.workspace.is_link(real)
            stamp = marker.read_stamp(current)
            if not is_link and stamp and self._is_up_to_date(stamp, text, may_be_formatted):
                self.unchanged += 1
                return
            if stamp and is_newer(stamp.release):
                self.newer[real] = stamp.release
            reason = "is a link" if is_link else self._reason_not_to_overwrite(current, text)
            if reason and self.imported_digests.get(real) != marker.digest(current):
                hint = "copy it into the spec with `rolegen import --update`, or pass --force to overwrite it"
                self.blocked.append(Finding(Place(real), f"this file {reason}", hint))
            if b"\r\n" in old[:_LINE_ENDING_SAMPLE]:
                stamped = stamped.replace("\n", "\r\n")
        self.changes.append(Change(real, old, stamped.encode()))

    def check(self) -> None:
        """Raise `Refusal` if the plan cannot be carried out, even with --force."""
        for path, release in self.newer.items():
            raise newer_release(Place(path), release)
        if self.errors:
            raise Refusal(self.errors)

    def _is_up_to_date(self, stamp: marker.Stamp, text: str, may_be_formatted: bool) -> bool:
        """Return whether a file already has the content `text`. It does not matter which release wrote it."""
        if stamp.is_early or not stamp.intact or stamp.source != self.source:
            return False
        if not may_be_formatted and stamp.text != text:
            return False
        if stamp.rendered_digest:
            return stamp.rendered_digest == marker.digest(text)
        try:  # The marker of a JSON file has no digest.
            return bool(json.loads(stamp.text) == json.loads(text))
        except ValueError:
            return False

    def _reason_not_to_overwrite(self, current: str, text: str) -> str | None:
        """Return why replacing `current` with `text` needs --force, or None if it is safe.

        A merge conflict does not count as a hand edit, because both of its sides are in git.
        """
        sides = conflicts.sides(current)
        stamp = marker.read_stamp(sides[0] if sides else current)
        if stamp is None:
            return "was not written by rolegen"
        if not stamp.intact and not sides and marker.words_digest(stamp.text) != marker.words_digest(text):
            return "was edited after rolegen wrote it"
        return None if self.owns(stamp) else f"was rendered from {stamp.source}"

    def owns(self, stamp: marker.Stamp) -> bool:
        """Return whether a generated file belongs to this spec.

        If its marker names a spec that does not exist, that spec is assumed to have been renamed to this one.
        """
        return stamp.source == self.source or not self.workspace.exists(stamp.source)

    def remove_if_obsolete(self, path: str) -> None:
        """Plan to remove a file that this spec generated or imported, but that this plan does not write.

        A file that was edited since then is kept, with a warning. Any other file is ignored.
        """
        real = self.locate(path)
        if real in self.owners or not self.workspace.is_file(real):
            return
        old = self._current_bytes(real)
        text = marker.text_of(old or b"")
        sides = conflicts.sides(text)
        stamp = marker.read_stamp(sides[0] if sides else text)
        if real in self.imported_digests:
            is_intact = self.imported_digests[real] == marker.digest(text)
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
            message = f"{self.source} does not produce this file, but it was edited, so it was not removed"
            hint = "delete it, or keep it as your own by removing any `Generated by rolegen` line"
            self.kept.append(Finding(Place(real), message, hint, severity="warning"))
