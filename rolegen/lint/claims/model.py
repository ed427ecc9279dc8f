"""A claim and its evidence, as a model writes them and as they are stored."""

import hashlib
import json
from typing import Any, NamedTuple


class Evidence(NamedTuple):
    """A fact about the repository. Either `path` and `quote` are set, or one of the other two."""

    path: str = ""
    quote: str = ""
    absent_path: str = ""
    absent_text: str = ""


class Claim(NamedTuple):
    """The field names are stored on disk."""

    role: str
    quote: str
    why: str
    evidence: Evidence
    replacement: str | None = None
    """The text to put in place of the quote."""
    guideline_is_stale: bool = False
    """Whether a guideline makes the same wrong statement."""
    dismissed: str = ""
    """A person's reason for rejecting the model's judgement."""

    @property
    def id(self) -> str:
        return digest(self.role, " ".join(self.quote.split()), self.evidence)

    def as_record(self) -> dict[str, Any]:
        evidence = {key: value for key, value in self.evidence._asdict().items() if value}
        record = {**self._asdict(), "evidence": evidence}
        return {key: value for key, value in record.items() if value != self._field_defaults.get(key, ())}


class Reading(NamedTuple):
    """The digests of what a role depended on when a model read it. The field names are stored on disk."""

    text: str
    guidelines: str
    files: str


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]


def parse_claim(record: dict[str, Any], role: str) -> Claim:
    """Return the claim in a line of a reply or of a stored file. Raises `ValueError` with the reason if it has none."""
    quote, why, given = record.get("quote"), record.get("why"), record.get("evidence")
    if not (isinstance(quote, str) and isinstance(why, str) and isinstance(given, dict) and quote and why.strip()):
        raise ValueError("it needs `quote`, `why` and `evidence`")
    texts = {key: value for key, value in given.items() if isinstance(value, str) and value.strip()}
    if "path" in texts and "quote" in texts:
        evidence = Evidence(texts["path"], texts["quote"])
    elif "absent_path" in texts:
        evidence = Evidence(absent_path=texts["absent_path"].strip())
    elif "absent_text" in texts:
        evidence = Evidence(absent_text=texts["absent_text"].strip())
    else:
        raise ValueError("its evidence needs `path` and `quote`, or `absent_path`, or `absent_text`")
    replacement = record.get("replacement")
    is_stale = record.get("guideline_is_stale") is True
    return Claim(role, quote, why.strip(), evidence, replacement if isinstance(replacement, str) else None, is_stale)
