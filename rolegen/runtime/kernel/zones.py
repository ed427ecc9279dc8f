"""Who may write which file. `zones.json` holds the data; this is its only reader."""

from __future__ import annotations

import json
import os

from . import globs

TYPE_CHECKING = False  # importing `typing` would slow down every edit
if TYPE_CHECKING:
    from typing import Any

FILE = ".rolegen/zones.json"
RECEIPTS = ".rolegen/receipts"


class Zones:
    """`roles` holds each one's `kind`, `write`, `zone`, `verdict`, `returns`, and the clients with a `shell` for it.

    A role's `own` files, such as its memory, are the client's rather than the project's.
    `prefixes` are what a client puts before the names of these roles.
    """

    def __init__(self, root: str, data: dict[str, Any]) -> None:
        self.root = os.path.realpath(root)
        self.roles: dict[str, dict[str, Any]] = data["roles"]
        self.verdicts: dict[str, str] = data["verdicts"]
        self.protected: list[str] = data["protected"]
        self.prefixes: list[str] = data.get("prefixes", [])
        self.guests: dict[str, dict[str, str]] = data.get("guests", {})
        """Clients that run a `host`'s hooks beside their own, and a `variable` that gives them away."""
        gate = data.get("gate", {})
        self.tasks: list[str] = gate.get("tasks", [])
        self.records: list[str] = [*self.verdicts, *gate.get("journals", ())]
        self.covers: list[str] = gate.get("covers", [])
        self.on_stop: list[str] = gate.get("on_stop", [])
        """The verifiers that the main agent must call before it stops."""
        self.fold = _ignores_case(self.root)

    @classmethod
    def load(cls, root: str) -> Zones:
        with open(os.path.join(root, FILE), "rb") as stream:
            data = stream.read()
        try:
            return cls(root, json.loads(data))
        except (ValueError, KeyError, TypeError):
            raise ValueError(f"{FILE} is damaged, as after a merge. Run `rolegen render` in the shell.") from None

    def role_named(self, name: str | None) -> str | None:
        for prefix in self.prefixes:
            if name and name.startswith(prefix):
                return name[len(prefix) :]
        return name

    def verdict_owner(self, path: str) -> str | None:
        return next((name for glob, name in self.verdicts.items() if globs.matches(glob, path, self.fold)), None)

    def objection(self, name: str | None, path: str) -> str | None:
        """Why the role may not write `path`, which is relative to the root; None if it may.

        A name that is not in the spec, like the main agent's None, is held only to verdicts and receipts.
        """
        role = self.roles.get(name or "")
        if role and globs.covers(role.get("own", ()), path, self.fold):
            return None
        guarded = next((glob for glob in self.protected if globs.matches(glob, path, self.fold)), None)
        if guarded and role and not self._names(role["zone"], guarded, path):
            return f"`{path}` is part of the gate itself, which no role's zone includes. {self.advice(role)}"
        if not role and globs.matches(RECEIPTS, path, self.fold):
            return "Receipts are written by the guard alone. Call the verifier, and it will leave one."
        owner = self.verdict_owner(path)
        if owner is not None and owner != name:
            own = f" {self.zone_of(role)}" if role else ""
            return (
                f"`{path}` is a verdict of `{owner}`, and only that role writes it.{own} Have `{owner}` check the work."
            )
        if (
            not role
            or owner
            or role["write"] in ("anywhere", "undecided")
            or globs.covers(role["zone"], path, self.fold)
        ):
            return None
        return f"`{path}` is outside the zone of `{name}`. {self.advice(role)}"

    def outside_objection(self, name: str | None, path: str) -> str | None:
        """For a path that is in neither the project nor the temporary folder."""
        role = self.roles.get(name or "")
        if not role or role["write"] in ("anywhere", "undecided"):
            return None
        home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
        if path.startswith(home) and globs.covers(role.get("own", ()), "~/" + path[len(home) :]):
            return None
        return f"`{path}` is outside the project. {self.advice(role)} Scratch files can go in the temporary folder."

    def _names(self, zone: list[str], guarded: str, path: str) -> bool:
        """A zone names a protected file if it spells out the file or its folder, not just a folder above."""
        folder = guarded[:-3] if guarded.endswith("/**") else guarded.rpartition("/")[0] or guarded
        named = [glob for glob in zone if glob[0] == "!" or (globs.prefix(glob) + "/").startswith(folder + "/")]
        return globs.covers(named, path, self.fold)

    @staticmethod
    def zone_of(role: dict[str, Any]) -> str:
        if role["write"] == "zone":
            return "Your zone: " + ", ".join(f"`{glob}`" for glob in role["zone"]) + "."
        return "You write no files." if role["write"] == "none" else "Your zone is the rest of the project."

    def advice(self, role: dict[str, Any]) -> str:
        instead = "report the fault in your verdict" if role["kind"] == "verifier" else "name the change in your reply"
        return f"{self.zone_of(role)} Do not write it another way: {instead}."


def _ignores_case(root: str) -> bool:
    try:
        return os.path.samefile(os.path.join(root, ".rolegen"), os.path.join(root, ".ROLEGEN"))
    except OSError:
        return False
