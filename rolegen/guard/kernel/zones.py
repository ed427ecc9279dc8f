"""Decide who may write which file, from the data that `render` writes to `zones.json`."""

from __future__ import annotations

import json
import os

from . import globs

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from typing import Any

FILE = ".rolegen/zones.json"
RECEIPTS = ".rolegen/receipts"
# The values of `write` that do not limit a role to a zone.
_UNRESTRICTED = ("anywhere", "undecided")


class Zones:
    """The content of `zones.json`: where each role may write, and the gate's settings."""

    def __init__(self, root: str, data: dict[str, Any]) -> None:
        self.root = os.path.realpath(root)
        self.roles: dict[str, dict[str, Any]] = data["roles"]
        """Each role's `kind`, `write`, `zone`, `verdict` and `returns`. `shell` lists the clients on which it has a
        shell, `own` has globs for the files that a client keeps for it, such as its memory, and `names` has the
        names that it has on some clients."""
        self.client = ""
        """The client whose agent reads the messages."""
        self.verdict_owners: dict[str, str] = data["verdicts"]
        """Maps a glob of verdict files to the only role that may write them."""
        self.protected: list[str] = data["protected"]
        """Globs for the gate's own files: the spec, the guard, the role files and the clients' settings."""
        self.prefixes: list[str] = data.get("prefixes", [])
        """What a client may put before a role's name, such as `PLUGIN:`."""
        self.aliases: dict[str, str] = data.get("aliases", {})
        """Maps the name that a role has on some client to its name in the spec."""
        self.guests: dict[str, dict[str, str]] = data.get("guests", {})
        """The clients that run a `host`'s hooks as well as their own. An environment `variable` identifies each."""
        gate = data.get("gate", {})
        self.tasks: list[str] = gate.get("tasks", [])
        """Globs for task files."""
        self.records: list[str] = [*self.verdict_owners, *gate.get("journals", ())]
        """Globs for verdicts and coordinators' journals, which never count as work to be verified."""
        self.covers: list[str] = gate.get("covers", [])
        """Globs for the files that need a passing verdict when they change."""
        self.verifiers_on_stop: list[str] = gate.get("on_stop", [])
        """The verifiers that must pass those files before the main agent finishes. Empty if `on_stop` is off."""
        self.ignore_case = _file_system_ignores_case(self.root)

    @classmethod
    def load(cls, root: str) -> Zones:
        with open(os.path.join(root, FILE), "rb") as stream:
            data = stream.read()
        try:
            return cls(root, json.loads(data))
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{FILE} is damaged, perhaps by a merge. Run `rolegen render` in the shell.") from None

    def name_in_spec(self, name: str | None) -> str | None:
        """Return the spec's name for a role that a client names, perhaps with a prefix or by an alias."""
        for prefix in self.prefixes:
            if name and name.startswith(prefix):
                name = name[len(prefix) :]
        return self.aliases.get(name or "", name)

    def called(self, name: str | None) -> str:
        """Return a role's name for a message, as the client knows it."""
        return f"`{self.roles.get(name or '', {}).get('names', {}).get(self.client, name)}`"

    def verdict_form(self, name: str | None) -> dict[str, Any] | None:
        """Return the format of a role's verdict, or None if it gives none."""
        form: dict[str, Any] | None = self.roles.get(name or "", {}).get("verdict")
        return form

    def verdict_owner(self, path: str) -> str | None:
        """Return the role whose verdict file this is, or None if it is not a verdict file."""
        for glob, name in self.verdict_owners.items():
            if globs.matches(glob, path, self.ignore_case):
                return name
        return None

    def denial_reason(self, name: str | None, path: str) -> str | None:
        """Return why the role may not write `path`, which is relative to the root. Return None if it may.

        The main agent (None) and agents that are not in the spec may write anything except verdicts and receipts.
        """
        role = self.roles.get(name or "")
        if role and globs.covers(role.get("own", ()), path, self.ignore_case):
            return None
        protected = next((glob for glob in self.protected if globs.matches(glob, path, self.ignore_case)), None)
        if protected and role and not self._lists_explicitly(role["zone"], protected, path):
            return f"`{path}` is part of the gate itself, and is not in your zone. {_advice(role)}"
        if not role and globs.matches(RECEIPTS, path, self.ignore_case):
            return "Only the guard writes receipts. Call the verifier, and the guard will write one when it stops."
        owner = self.verdict_owner(path)
        if owner is not None and owner != name:
            zone = f" {_describe_zone(role)}" if role else ""
            reason = f"`{path}` is a verdict of {self.called(owner)}, and only that role writes it."
            return f"{reason}{zone} Have {self.called(owner)} check the work."
        if not role or owner or role["write"] in _UNRESTRICTED or globs.covers(role["zone"], path, self.ignore_case):
            return None
        return f"`{path}` is outside the zone of {self.called(name)}. {_advice(role)}"

    def denial_reason_outside_project(self, name: str | None, path: str) -> str | None:
        """Return why the role may not write an absolute path outside the project. Return None if it may."""
        role = self.roles.get(name or "")
        if not role or role["write"] in _UNRESTRICTED:
            return None
        home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
        if path.startswith(home) and globs.covers(role.get("own", ()), "~/" + path[len(home) :]):
            return None
        return f"`{path}` is outside the project. {_advice(role)} Scratch files can go in the temporary folder."

    def _lists_explicitly(self, zone: list[str], protected: str, path: str) -> bool:
        """Return whether the zone includes `path`, which the glob `protected` matches, by its name or its folder.

        For example, `.rolegen/**` lists `.rolegen/zones.json` explicitly, and `**` does not.
        """
        folder = protected[:-3] if protected.endswith("/**") else (protected.rpartition("/")[0] or protected)
        explicit = [glob for glob in zone if glob[0] == "!" or (globs.prefix(glob) + "/").startswith(folder + "/")]
        return globs.covers(explicit, path, self.ignore_case)


def _describe_zone(role: dict[str, Any]) -> str:
    if role["write"] == "zone":
        return "Your zone: " + ", ".join(f"`{glob}`" for glob in role["zone"]) + "."
    return "You may not write any file." if role["write"] == "none" else "Your zone is the rest of the project."


def _advice(role: dict[str, Any]) -> str:
    """Return the sentences that tell a role what to do instead of a denied write."""
    if role["kind"] == "verifier":
        instead = "report the problem in your verdict"
    else:
        instead = "describe the change in your reply"
    return f"{_describe_zone(role)} Do not try to write it another way: {instead}."


def _file_system_ignores_case(root: str) -> bool:
    try:
        return os.path.samefile(os.path.join(root, ".rolegen"), os.path.join(root, ".ROLEGEN"))
    except OSError:
        return False
