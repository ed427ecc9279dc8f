"""Compare a live run with the last one that passed, to tell what a client's new release has changed."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from rolegen.audit import memory
from rolegen.audit.model import Check
from rolegen.clients import CLIENTS
from rolegen.clients.script import Request
from rolegen.live.stage import TESTED_VERSIONS
from rolegen.project.model import Project
from rolegen.runtime.kernel import zones


def tool_names(value: Any, is_tool: bool = False) -> set[str]:
    if isinstance(value, list):
        return {name for item in value for name in tool_names(item, is_tool)}
    if not isinstance(value, dict):
        return set()
    own = {str(value["name"])} if is_tool and "name" in value else set()
    holders = ("tools", "function", "functionDeclarations")
    return own.union(*(tool_names(child, key in holders) for key, child in value.items()))


def _set_up(project: Project, client: str) -> str:
    """A digest of the project's side of the run."""
    paths = [file.source.path for file in project.files if file.client == client]
    paths += [*CLIENTS[client].layout.settings_files, CLIENTS[client].guard.hooks.file, zones.FILE]
    return hashlib.sha256(b"\0".join(project.workspace.try_bytes(path) or b"" for path in paths)).hexdigest()


def release_check(project: Project, client: str, version: str, request: Request, rows: list[Check]) -> Check:
    """`request` is the main agent's first. A run with no failure is remembered."""
    topic, tools, set_up = f"live run of {client}", tool_names(request), _set_up(project, client)
    before = memory.recall(project.root, topic)
    broken = sorted({row.check for row in rows if row.status == "fail"})
    if not broken and all(row.status == "ok" for row in rows if row.check == "spawned"):
        today = datetime.now(UTC).date().isoformat()
        memory.remember(project.root, topic, {"on": version, "day": today, "tools": sorted(tools), "set_up": set_up})
    if not before.get("on"):
        detail = f"no earlier pass is on record here; rolegen itself passed on {TESTED_VERSIONS[client]}"
        return Check("release", client, None, "unknown", detail)

    earlier = set(before.get("tools") or ())
    found = {"now failing": broken, "new tools": sorted(tools - earlier), "tools gone": sorted(earlier - tools)}
    changes = [f"{what}: {', '.join(names)}" for what, names in found.items() if names]
    is_new, is_same_project = before["on"] != version, before.get("set_up") == set_up
    parts = [f"last passed on {before['on']} ({before.get('day')})", f"now {version}" if is_new else "the same release"]
    parts += changes or ["nothing that was checked has changed"]
    if changes and not is_same_project:
        parts.append("the project's roles or settings have changed too")
    hint = ""
    if broken and is_new and is_same_project:
        hint = f"the release is the cause: stay on {before['on']}, or upgrade rolegen and render"
    figures = {"version": version, "last_passed": before["on"]}
    return Check("release", client, None, "fail" if hint else "ok", "; ".join(parts), hint, figures)
