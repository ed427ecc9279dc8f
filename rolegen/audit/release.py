"""The `release` check: compare a live run with the last successful one, to show what a client's update changed."""

import hashlib
from datetime import UTC, datetime
from typing import Any

from rolegen.agents.scripted import TESTED_VERSIONS
from rolegen.audit import state
from rolegen.audit.model import Check
from rolegen.clients import CLIENTS
from rolegen.clients.script import Request
from rolegen.guard.kernel import zones
from rolegen.project.model import Project

# The keys under which the model APIs put tool definitions.
_TOOL_KEYS = ("tools", "function", "functionDeclarations")


def tool_names(value: Any, is_tool: bool = False) -> set[str]:
    """Return the names of the tools defined anywhere in a request to a model.

    For example, `{"tools": [{"function": {"name": "Edit"}}]}` gives `{"Edit"}`. `is_tool` is for the recursion: it
    says that `value` is directly under one of `_TOOL_KEYS`.
    """
    if isinstance(value, list):
        return {name for item in value for name in tool_names(item, is_tool)}
    if not isinstance(value, dict):
        return set()
    names = {str(value["name"])} if is_tool and "name" in value else set()
    for key, child in value.items():
        names |= tool_names(child, key in _TOOL_KEYS)
    return names


def _project_digest(project: Project, client: str) -> str:
    """Return a digest of the project's files that affect a live run: the client's roles, settings, hooks and zones."""
    paths = [file.source.path for file in project.files if file.client == client]
    paths += [*CLIENTS[client].layout.settings_files, CLIENTS[client].guard.hooks.file, zones.FILE]
    return hashlib.sha256(b"\0".join(project.workspace.try_bytes(path) or b"" for path in paths)).hexdigest()


def release_check(project: Project, client: str, version: str, request: Request, checks: list[Check]) -> Check:
    """Report what has changed since the last successful run, and save this run if it was successful too.

    `request` is the main agent's first request, and `checks` are this run's results. The check fails only if some
    of those failed and the client's version is the only thing that has changed.
    """
    topic = f"live run of {client}"
    tools = tool_names(request)
    digest = _project_digest(project, client)
    previous = state.load(project.root, topic)
    failed = sorted({check.check for check in checks if check.status == "fail"})
    if not failed and all(check.status == "ok" for check in checks if check.check == "spawned"):
        today = datetime.now(UTC).date().isoformat()
        state.save(project.root, topic, {"on": version, "day": today, "tools": sorted(tools), "set_up": digest})
    previous_version = previous.get("on")
    if not previous_version:
        detail = f"no earlier successful run is recorded here; rolegen was tested with {TESTED_VERSIONS[client]}"
        return Check("release", client, None, "unknown", detail)

    previous_tools = set(previous.get("tools") or ())
    differences = {
        "now failing": failed,
        "new tools": sorted(tools - previous_tools),
        "removed tools": sorted(previous_tools - tools),
    }
    changes = [f"{label}: {', '.join(names)}" for label, names in differences.items() if names]
    is_new_version = previous_version != version
    is_same_project = previous.get("set_up") == digest
    parts = [f"last succeeded on {previous_version} ({previous.get('day')})"]
    parts.append(f"now {version}" if is_new_version else "the same release")
    parts += changes or ["nothing that was checked has changed"]
    if changes and not is_same_project:
        parts.append("the project's roles or settings have changed too")
    detail = "; ".join(parts)
    figures = {"version": version, "last_passed": previous_version}
    if failed and is_new_version and is_same_project:
        hint = f"the client's release is the cause: stay on {previous_version}, or upgrade rolegen and render"
        return Check("release", client, None, "fail", detail, hint, figures)
    return Check("release", client, None, "ok", detail, figures=figures)
