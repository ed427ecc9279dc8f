"""The `pin` check of `rolegen audit DIR...`.

Only the shared repository itself can show that a pin is current. Another checkout may be out of date too, so it can
show only that a pin is behind.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rolegen.audit.model import EVERY_CLIENT, Audit, Check, Status
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, Refusal
from rolegen.core.regex import regex
from rolegen.core.source import Source, text_of
from rolegen.core.workspace import Workspace
from rolegen.guard.kernel.git import git, git_paths, git_text
from rolegen.importer import fetch
from rolegen.importer.fetch import Pin, short
from rolegen.importer.shared import origins
from rolegen.project.history import History
from rolegen.spec.find import spec_in
from rolegen.spec.model import Origin

# A repository's address in a form that can be compared, and the ref that is followed.
Followed = tuple[str, str | None]

_MAX_EARLIER_PINS = 50
# Captures the host and the path of `https://host/path`, `ssh://git@host/path` and `git@host:path`.
_REMOTE = regex(r"(?:\w+://)?(?:[^/@]*@)?([^/:]+)[/:](.*?)(?:\.git)?/*")
_COMMIT_ID = regex(r"[0-9a-f]{40,64}")


def add_pin_checks(audits: dict[Path, Audit], use_network: bool, show: Callable[[str], None]) -> None:
    """Add the check to each audit that has shared roles. Each shared repository is read once for each ref."""
    latest: dict[Followed, str | Finding] = {}

    def check(root: Path, origin: Origin) -> Pin:
        followed = _followed(root, origin)
        if not (use_network or _is_local(origin.url)):
            pin = fetch.unknown(origin, "its repository is not on this machine", "pass --fetch to use the network")
        else:
            if followed not in latest:
                show(f"reading {origin.url}")
                latest[followed] = fetch.latest_commit(root, origin, use_network)
            pin = fetch.compare(origin, latest[followed])
        return _from_other_checkouts(pin, origin, followed, audits) if pin.status == "unknown" else pin

    for root, audit in audits.items():
        if pins := [check(root, origin) for origin in audit.origins]:
            detail = "; ".join(f"`{pin.name}` is {pin.status}: {pin.detail}" for pin in pins)
            hint = "\n".join(dict.fromkeys(pin.help for pin in pins if pin.help))
            found = {pin.status for pin in pins}
            status: Status = "fail" if "behind" in found else "unknown" if "unknown" in found else "ok"
            audit.checks.append(Check("pin", EVERY_CLIENT, None, status, detail, hint))


def _is_local(url: str) -> bool:
    """Return whether git reads the address from this machine's files. `host:path` is an SSH address."""
    return url.startswith("file://") or Path(url).is_absolute() or ":" not in url.partition("/")[0]


@cached
def _address(root: Path, url: str) -> str:
    """Return the same text for the usual ways to write one repository's address."""
    if _is_local(url):
        return str(Workspace(root).resolve(url.removeprefix("file://")))
    remote = _REMOTE.fullmatch(url)
    return f"{remote[1].lower()}:{remote[2]}" if remote else url


def _followed(root: Path, origin: Origin) -> Followed:
    return _address(root, origin.url), origin.ref


def _from_other_checkouts(pin: Pin, origin: Origin, followed: Followed, audits: dict[Path, Audit]) -> Pin:
    """Return that the pin is behind, if an audited checkout shows it. Otherwise it stays unknown."""
    different, pinned = [], short(origin.commit)
    for root, audit in audits.items():
        if newer := _newer_in_clone(root, followed, origin.commit):
            return fetch.behind(origin, f"pinned to {pinned}, but its clone {root.name} has {short(newer)}")
        for other in audit.origins:
            if _followed(root, other) != followed or other.commit == origin.commit:
                continue
            order = _pinned_in_order(root, followed, other.commit)
            if origin.commit in order[: order.index(other.commit)]:
                return fetch.behind(origin, f"{root.name} has moved from {pinned} to {short(other.commit)}")
            different.append(f"{root.name} is pinned to another commit, {short(other.commit)}")
    return pin._replace(detail="; ".join([pin.detail, *different[:1]]))


@cached
def _remotes(root: Path) -> dict[str, str]:
    """Return the name of each of a clone's remotes, by its address."""
    entries = git_paths(root, "config", "-z", "--get-regexp", r"^remote\..*\.url$") or ()
    pairs = (entry.partition("\n") for entry in entries)
    return {_address(root, url): key.removeprefix("remote.").removesuffix(".url") for key, _, url in pairs}


@cached
def _newer_in_clone(clone: Path, followed: Followed, commit: str) -> str | None:
    """Return the commit at which a clone of the shared repository last saw its ref, if that comes after `commit`."""
    remote, ref = _remotes(clone).get(followed[0]), followed[1]
    if not remote or not _COMMIT_ID.fullmatch(commit):
        return None
    for name in (f"refs/tags/{ref}", f"refs/remotes/{remote}/{ref}") if ref else (f"refs/remotes/{remote}/HEAD",):
        if seen := git_text(clone, "rev-parse", "--verify", "-q", f"{name}^{{commit}}"):
            is_newer = seen != commit and git(clone, "merge-base", "--is-ancestor", commit, seen) is not None
            return seen if is_newer else None
    return None


@cached
def _pinned_in_order(root: Path, followed: Followed, current: str) -> list[str]:
    """Return the commits that a project has pinned for this repository and ref, in the order of their first use."""
    workspace = Workspace(root)
    history, path, pinned = History(workspace), spec_in(workspace) or "", []
    for revision in reversed(history.commits_of(path, f"-{_MAX_EARLIER_PINS}", "-G", "commit:")):
        with suppress(Refusal):  # An earlier spec with errors shows nothing.
            earlier = origins(Source(path, text_of(history.file_at(revision, path) or b"")))
            pinned += [origin.commit for origin in earlier.values() if _followed(root, origin) == followed]
    return list(dict.fromkeys([*pinned, current]))
