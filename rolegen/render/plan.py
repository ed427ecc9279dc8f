"""The changes that a render would make, and the problems that would stop it. This module never writes."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from rolegen.core.files import Change, real_path
from rolegen.core.findings import Finding, Place, Refusal, is_newer, newer_release, refusal
from rolegen.core.source import MAX_BYTES
from rolegen.core.workspace import Workspace
from rolegen.project import marker
from rolegen.project.history import History
from rolegen.project.imported import Entry
from rolegen.project.layout import shared_file_behind
from rolegen.prose.content import content_digest, details_digest
from rolegen.render.output import RoleOutput

# Tell whether a generated file has a merge conflict, and whether someone also edited it outside the conflict.

# Where git keeps the two sides of a merge: in the index, after `git add`, and after the merge is committed.
_MERGE_PARENTS = ((":2", ":3"), ("HEAD", "MERGE_HEAD"), ("HEAD^1", "HEAD^2"))


def conflict_stamp(path: str, text: str, wanted: str = "") -> marker.Stamp | None:
    """Return the marker of a generated file that has a real conflict, and otherwise None.

    A conflict is real if it includes the marker, or if one of its sides is an unedited file. What is also in
    `wanted`, the text that the spec renders, is a sample in a prompt.
    """
    hunks = _hunks(text, wanted)
    stamps = [stamp for side in marker.sides(text, hunks) if (stamp := marker.read_stamp(path, side))]
    unedited = [stamp for stamp in stamps if stamp.intact]
    if unedited:
        return unedited[0]
    return stamps[0] if stamps and marker.read_stamp(path, text) is None else None


def is_unedited_outside_conflict(workspace: Workspace, path: str, text: str, wanted: str = "") -> bool:
    """Return whether the lines outside a file's conflicts are those that git merged from two unedited files."""
    hunks = _hunks(text, wanted)
    outside = set(marker.replaced(text, hunks, lambda hunk: "").split("\n"))
    for revisions in _MERGE_PARENTS:
        versions = [marker.text_of(History(workspace).file_at(revision, path) or b"") for revision in revisions]
        stamps = [marker.read_stamp(path, version) for version in versions]
        if all(stamp and stamp.intact for stamp in stamps):
            ours, theirs = (set(version.split("\n")) for version in versions)
            if outside <= ours | theirs and ours & theirs <= set(text.split("\n")):
                return True
    return False


def _hunks(text: str, wanted: str) -> list[marker.Hunk]:
    return [hunk for hunk in marker.hunks(text) if text[hunk.start : hunk.end] not in wanted]


# The changes that a render would make, and the problems that would stop it. This module never writes.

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
    warnings: list[Finding] = field(default_factory=list)
    """What the user should clean up, such as an edited file that the spec no longer produces."""
    errors: list[Finding] = field(default_factory=list)
    """The problems that stop the render even with --force."""
    owners: dict[str, str | None] = field(default_factory=dict)
    """Every file that the plan has handled, changed or not, with the name of its role if it has one."""
    imported: dict[str, Entry] = field(default_factory=dict)
    """The files that `import` has read, by path. One whose content is still in the spec is replaced freely."""
    upgrades: set[str] = field(default_factory=set)
    """The paths that change only because another release of rolegen wrote them."""
    ignored: set[str] = field(default_factory=set)
    """The paths that are missing, and that git ignores. A fresh clone never has them."""
    upkeep: list[Change] = field(default_factory=list)
    """Changes that alter nothing for a client, such as a marker's digest. A render makes them, and a check does not."""
    newer: dict[str, str] = field(default_factory=dict)
    """The files that would change although a newer release wrote them, each with that release."""
    unchanged: int = 0
    """The number of files that are already up to date."""
    _real_folders: dict[str, str] = field(default_factory=dict)
    """A cache for `locate`."""

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def stale(self) -> list[Change]:
        """The changes that show that someone has changed the spec or a generated file without a render."""
        return [
            change for change in self.changes if change.path not in self.upgrades and change.path not in self.ignored
        ]

    def locate(self, path: str) -> str:
        """Return `path` with the links in its folders followed. A file that is itself a link is not followed."""
        folder, _, name = path.rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = real_path(self.workspace, folder)
        real_folder = self._real_folders[folder]
        return name if real_folder == "." else f"{real_folder}/{name}"

    def behind_link(self, path: str) -> str:
        """Return the file to write for `path`. A link stays a link if its target was imported or generated."""
        target = shared_file_behind(self.workspace, path) if self.workspace.is_link(path) else None
        if target and (
            path in self.imported or marker.read_stamp(path, marker.text_of(self._current_bytes(path) or b""))
        ):
            return target
        return path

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

    def add_file(
        self, path: str, text: str, inputs: str, output: RoleOutput | None = None, may_be_formatted: bool = True
    ) -> None:
        """Plan to write a fully generated file, with a marker, unless it is already up to date.

        `inputs` is a digest of what the spec says about the file. With `may_be_formatted`, a file that only a formatter
        has changed counts as up to date.
        """
        link = self.locate(path)
        real, entry = self.behind_link(link), self.imported.get(link)
        if real in self.owners:
            hint = "give each role and each client a path of its own (replace any link), or drop one of the targets"
            raise refusal("another role or client is also written to this path", hint, Place(path))
        self.owners[link] = self.owners[real] = output.role.name if output else None
        old = self._current_bytes(real)
        current = marker.text_of(old or b"")
        stamp = marker.read_stamp(real, current)

        def change(formatted: str | None = None) -> Change:
            stamped = marker.stamp(real, text, self.source, inputs, formatted)
            has_crlf = b"\r\n" in (old or b"")[:_LINE_ENDING_SAMPLE]
            return Change(real, old, (stamped.replace("\n", "\r\n") if has_crlf else stamped).encode())

        if self.workspace.is_link(real):
            hint = "pass --force to replace the link with a generated file, or leave this client out of `targets`"
            self.blocked.append(Finding(Place(real), "this file is a link", hint))
        elif old is not None:
            is_misread = bool(stamp and output and output.is_misread(stamp))
            if stamp and not is_misread and self._is_up_to_date(real, stamp, text, may_be_formatted):
                self.unchanged += 1
                if stamp.rendered_digest and stamp.inputs != inputs and not is_newer(stamp.release):
                    self.upkeep.append(change(stamp.text))
                return
            if stamp and is_newer(stamp.release):
                self.newer[real] = stamp.release
            elif stamp and not is_misread and self._is_upgrade(stamp, text, inputs, output):
                self.upgrades.add(real)
            is_imported = bool(entry and output and entry.is_in_spec(current, text, output.role.source.text))
            if not is_imported and (reason := self._reason_not_to_overwrite(real, current, stamp, text, output)):
                hint = "copy it into the spec with `rolegen import --update`, or pass --force to overwrite it"
                self.blocked.append(Finding(Place(real), f"this file {reason}", hint))
        self.changes.append(change())

    def _is_upgrade(self, stamp: marker.Stamp, text: str, inputs: str, output: RoleOutput | None) -> bool:
        """Return whether a file differs from `text` only because another release wrote it."""
        if not stamp.intact or stamp.source != self.source or stamp.rendered_digest == marker.digest(text):
            return False
        if text.startswith("{"):  # The marker of a JSON file cannot tell.
            return False
        if stamp.inputs:
            return stamp.inputs == inputs
        return output is None or _says_the_same(stamp, output, strictly=not stamp.release)

    def check(self) -> None:
        """Raise `Refusal` if the plan cannot be carried out, even with --force."""
        for path, release in self.newer.items():
            raise newer_release(Place(path), release)
        if self.errors:
            raise Refusal(self.errors)

    def _is_up_to_date(self, path: str, stamp: marker.Stamp, text: str, may_be_formatted: bool) -> bool:
        """Return whether a file already has the content `text`. It does not matter which release wrote it."""
        if not stamp.intact or stamp.source != self.source:
            return False
        if stamp.may_be_edited and content_digest(path, stamp.text) != content_digest(path, text):
            return False
        if not may_be_formatted and stamp.text != text:
            return False
        if stamp.rendered_digest:
            return stamp.rendered_digest == marker.digest(text)
        try:  # The marker of a JSON file has no digest.
            return bool(json.loads(stamp.text) == json.loads(text))
        except ValueError:
            return False

    def _reason_not_to_overwrite(
        self, path: str, current: str, stamp: marker.Stamp | None, text: str, output: RoleOutput | None
    ) -> str | None:
        """Return why replacing `current` with `text` needs --force, or None if it is safe.

        The lines inside a merge conflict do not count as a hand edit, because both sides are in git.
        """
        if (stamp is None or not stamp.intact) and (merged := conflict_stamp(path, current, text)):
            stamp = merged
            if not stamp.intact and not is_unedited_outside_conflict(self.workspace, path, current, text):
                return "has a merge conflict, and may have been edited outside it"
        elif stamp is None:
            return "was not written by rolegen"
        elif (not stamp.intact or stamp.may_be_edited) and not _has_same_content(path, stamp.text, text):
            if not stamp.intact:
                return "was edited after rolegen wrote it"
            if output and not _says_the_same(stamp, output, strictly=True):
                return "was changed after rolegen wrote it, and the change may be more than formatting"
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
        stamp = marker.read_stamp(real, text)
        merged = None if stamp and stamp.intact else conflict_stamp(real, text)
        stamp = merged or stamp
        if self.workspace.is_link(real):
            return
        if stamp and stamp.source == self.source:
            is_intact = stamp.intact and not stamp.may_be_edited
            is_intact = is_intact or bool(merged and is_unedited_outside_conflict(self.workspace, real, text))
        elif real in self.imported:
            is_intact = self.imported[real].digest == marker.digest(text)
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
            self.warnings.append(Finding(Place(real), message, hint, severity="warning"))


def _has_same_content(path: str, one: str, other: str) -> bool:
    return all(digest(path, one) == digest(path, other) for digest in (content_digest, details_digest))


def _says_the_same(stamp: marker.Stamp, output: RoleOutput, strictly: bool) -> bool:
    from rolegen.render.earlier import says_the_same

    return says_the_same(stamp, output, strictly)
