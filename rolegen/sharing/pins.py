"""Find out whether an entry under `shared` is pinned to the newest commit of its `ref`."""

from pathlib import Path
from typing import Literal, NamedTuple

from rolegen.core.findings import Finding, Refusal
from rolegen.sharing.fetch import newest_commit, short
from rolegen.spec.model import Origin


class Pin(NamedTuple):
    """The result for one entry. The field names are keys in the JSON output."""

    name: str
    url: str
    ref: str | None
    commit: str
    latest: str | None
    """The newest commit of `ref`. None if the repository was not read."""
    status: Literal["current", "behind", "unknown"]
    detail: str
    help: str


def unknown(origin: Origin, detail: str, help: str) -> Pin:
    return Pin(origin.name, origin.url, origin.ref, origin.commit, None, "unknown", detail, help)


def behind(origin: Origin, detail: str) -> Pin:
    return unknown(origin, detail, f"run `rolegen update {origin.name}`")._replace(status="behind")


def latest_commit(root: Path, origin: Origin, use_network: bool) -> str | Finding:
    """Return the newest commit of the entry's `ref`, or why it cannot be read."""
    try:
        return newest_commit(root, origin.url, origin.ref, use_network)
    except Refusal as refused:
        return refused.findings[0]


def compare(origin: Origin, latest: str | Finding) -> Pin:
    """Return the result for an entry, given what `latest_commit` returned."""
    if isinstance(latest, Finding):
        return unknown(origin, latest.message, "check `url` and `ref` in the spec, and that `git clone` works")
    ref = f"`{origin.ref}`" if origin.ref else "the default branch"
    if latest == origin.commit:
        detail = f"{short(latest)} is the newest commit of {ref}"
        return Pin(origin.name, origin.url, origin.ref, origin.commit, latest, "current", detail, "")
    detail = f"pinned to {short(origin.commit)}, but {ref} is at {short(latest)}"
    return behind(origin, detail)._replace(latest=latest)
