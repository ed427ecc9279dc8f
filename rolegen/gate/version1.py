"""Digests as version 1 of a receipt holds them. They are part of that format, and never change."""

import hashlib
import json
import os
import re

from rolegen.runtime.kernel import digests, files, globs, snapshot

_STATUS = re.compile(r"""[\s>*_-]*(?:status|статус)[*_\s]*:""", re.IGNORECASE)
_STATUS_LINES = 20


def _of_document(data: bytes) -> str:
    """An early status line did not count, in any document."""
    lines = data.replace(b"\r\n", b"\n").decode("utf-8-sig", "surrogateescape").split("\n")
    rulers = [index for index, line in enumerate(lines) if line.strip() == "---"]
    header_end = rulers[1] if len(rulers) > 1 and rulers[0] == 0 else 0
    for index, line in enumerate(lines[: header_end + _STATUS_LINES]):
        if _STATUS.match(line.lstrip("\ufeff")):
            del lines[index]
            break
    return hashlib.sha256("\n".join(lines).strip("\n").encode("utf-8", "surrogateescape")).hexdigest()


class Digests(digests.Digests):
    def of_file(self, path: str, is_task: bool | None = None) -> str | None:
        if not os.path.isfile(os.path.join(self.root, path)):
            return None
        if path.endswith((".md", ".markdown", ".txt")):
            return _of_document(files.read_bytes(self.root, path) or b"")
        return super().of_file(path, is_task=False)

    def _files_under(self, path: str) -> set[str]:
        glob = "**" if path == "." else path
        inside = (file for file in self.listed or snapshot.walk(self.root) if globs.matches(glob, file))
        return {file for file in inside if not snapshot.is_excluded(file) and not self.is_record(file)}

    def is_many(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.root, path)) or super().is_many(path)

    def of(self, path: str, like: str | None = None) -> str | None:
        if not self.is_many(path):
            return self.of_file(path)
        listing = sorted(self.listing(path).items())
        return digests.digest(json.dumps(listing).encode()) if listing else None
