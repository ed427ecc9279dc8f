"""Decide whether a changed file has passed: each verifier's latest verdict on the file's current content decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .contents import Contents, Entries
from .receipts import Receipt, by_recorded_name


class Gap(NamedTuple):
    """A file that one verifier has not passed."""

    path: str
    verifier: str
    condition: str
    """`missing`, `stale` or `failed`."""
    receipt: Receipt | None = None
    """For `failed`, the verdict that says so."""


def gaps(
    paths: list[str], verifiers: list[str], receipts: list[Receipt], contents_for: Callable[[Receipt], Contents]
) -> list[Gap]:
    """Return what `paths` lack. `contents_for` returns the files as a receipt's version of the format sees them."""
    wanted = by_recorded_name(paths)
    relevant = [receipt for receipt in receipts if receipt.role is None or receipt.role in verifiers]
    groups = _Groups(paths, (entry for receipt in relevant for entry in receipt.checked if entry not in wanted))
    latest: dict[tuple[str, str | None], Receipt] = {}
    seen_before: set[tuple[str, str | None]] = set()
    preloaded: set[int] = set()
    for receipt in sorted(relevant, key=lambda receipt: receipt.time)[::-1]:
        contents = contents_for(receipt)
        if receipt.version not in preloaded:
            contents.preload(paths)
            preloaded.add(receipt.version)
        for name, recorded in (*(receipt.files or {}).items(), *receipt.checked.items()):
            if name not in wanted:
                continue
            path = wanted[name]
            if recorded == contents.of_file(path):
                latest.setdefault((path, receipt.role), receipt)
            else:
                seen_before.add((path, receipt.role))
        for path in groups.unchanged_files(receipt, contents):
            latest.setdefault((path, receipt.role), receipt)

    found = []
    for path in paths:
        for name in verifiers:
            verdict = latest.get((path, name))
            if verdict and not verdict.passed:
                found.append(Gap(path, name, "failed", verdict))  # a sign-off does not override this
            elif not verdict and (path, None) not in latest:
                is_stale = (path, name) in seen_before or (path, None) in seen_before
                found.append(Gap(path, name, "stale" if is_stale else "missing"))
    return found


class _Groups:
    """The folders and globs that receipts list, each with the wanted files that it contains."""

    def __init__(self, wanted: Iterable[str], entries: Iterable[str]) -> None:
        index = Entries(entries)
        self._members: dict[str, list[str]] = {}
        for path in wanted:
            for entry in index.containing(path):
                self._members.setdefault(entry, []).append(path)
        self._done: set[tuple[str | None, int, str]] = set()

    def unchanged_files(self, receipt: Receipt, contents: Contents) -> Iterator[str]:
        """Yield the files in each listed group that is still exactly as it was checked. Call this newest first."""
        for entry, recorded in receipt.checked.items():
            key = receipt.role, receipt.version, entry
            if entry not in self._members or key in self._done:
                continue
            if contents.is_group(entry) and recorded == contents.of(entry):
                self._done.add(key)
                listing = contents.listing(entry)
                yield from (path for path in self._members[entry] if path in listing or not contents.of_file(path))
