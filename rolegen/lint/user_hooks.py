"""Tell whether a hook that the user wrote works, and whether it checks a role's edits."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator

from rolegen.clients.base import Hook, RoleFile
from rolegen.core.cache import cached
from rolegen.core.findings import Finding, clip
from rolegen.core.regex import regex
from rolegen.core.source import text_of
from rolegen.project.model import Project
from rolegen.project.roles import SpecRole

# Matches a file name with an extension in a hook's command, such as `.claude/hooks/zone.sh`.
_FILE_NAME = regex(r"(?<![\w$])\.?[\w-]+(?:/[\w.-]+)*\.\w+")
_MAX_SEARCHED_LENGTH = 20_000
# The ways to start a path at the project's root.
_ROOT = regex(r"\$\{?\w+_PROJECT_DIR(?::-[^}]*)?\}?|\$\(git rev-parse --show-toplevel\)|\$\{?PWD\}?")
# The words that may come before a script. An option such as `-c` or `-m` means that no script follows.
_LAUNCHER = regex(
    r"(?:/usr)?(?:/bin/)?(?:env|(?:ba|z)?sh|python[\d.]*|node|bun|deno|ruby|perl|php|pwsh|tsx|npx|uv|run)"
    r"|-(?:u|File|NoProfile)|\w+=\S*"
)
_EXIT = regex(r"\b(?:exit|SystemExit)\b[ (]*([\w$\"]*)")
# A sign that a script can deny a call by its reply, or through code elsewhere.
_MAY_DENY = regex(r"(?im)decision|exitCode|^\s*(?:source|\.|exec) |require\(.\.|from .?\.")


def _script_of(command: str) -> tuple[str, bool] | None:
    """Return the script that a simple command runs, and whether it is run directly and not by an interpreter."""
    text = _ROOT.sub(".", command.strip())
    if len(text) > _MAX_SEARCHED_LENGTH or re.search(r"[|;&\n\\]", text):
        return None
    try:
        words = shlex.split(text)
    except ValueError:
        return None
    script = next((word for word in words if not _LAUNCHER.fullmatch(word)), "")
    is_path = "/" in script or script.endswith((".sh", ".py", ".js", ".mjs", ".ts"))
    if not is_path or not re.fullmatch(r"(?:\$\{?\w+_PLUGIN_ROOT\}?|[\w.])[\w./ -]*", script):
        return None
    return script, script == words[0]


@cached
def _fault(project: Project, hook: Hook) -> tuple[str, str] | None:
    """Return why a hook's script cannot do its work, and a hint."""
    script, is_direct = _script_of(hook.command) or ("", False)
    if not script or (is_direct and "/" not in script):  # That is a program on the PATH.
        return None
    if script.startswith("$"):
        return f"`{clip(script)}` has a variable that is set only for a plugin", "start the path at the project's root"
    workspace, path = project.workspace, posixpath.normpath(script)
    if not any(folder.exists(path) for folder in workspace.ancestors()):
        is_absent_on_purpose = workspace.ignored([path]) or any(
            path.startswith(f"{each}/") for each in project.all_files
        )
        return (
            None
            if is_absent_on_purpose
            else (f"`{clip(path)}` does not exist", "correct the path, or restore the script")
        )
    text = text_of(workspace.try_bytes(path, _MAX_SEARCHED_LENGTH) or b"")
    if is_direct and os.name == "posix" and (real := workspace.resolve(path)).is_file():
        if not os.access(real, os.X_OK):
            return f"`{clip(path)}` is not executable", f"run `chmod +x {shlex.quote(path)}`, and commit that"
        if re.match(r"#!.*\r\n", text):
            return f"`{clip(path)}` cannot start, because its lines end in CRLF", "save it with LF line endings"
    codes = {
        found[1]
        for line in text.split("\n")
        if not line.lstrip().startswith(("#", "//"))
        for found in _EXIT.finditer(line)
    }
    if hook.before_tool and hook.is_async:  # A script that never denies probably keeps a log.
        return ("with `async`, the client does not wait for it", "remove `async`") if "2" in codes else None
    is_whole = len(text) < _MAX_SEARCHED_LENGTH
    if hook.before_tool and is_whole and "1" in codes and codes <= {"0", "1"} and not _MAY_DENY.search(text):
        return f"`{clip(path)}` exits with 1, which does not block the call", "exit with 2 to block it"
    return None


def _working(project: Project, hooks: list[Hook]) -> list[Hook]:
    return [hook for hook in hooks if hook.checks_edits and not _fault(project, hook)]


@cached
def _text_of_edit_hooks(project: Project, client: str) -> str:
    """Return the commands that the client runs before an edit, with the text of the scripts that they name."""
    commands = " ".join(hook.command for hook in _working(project, project.settings[client].hooks))
    scripts = map(project.workspace.try_read, _FILE_NAME.findall(commands[:_MAX_SEARCHED_LENGTH]))
    return commands + "".join(script.text for script in scripts if script)


def checks_edits_of(project: Project, role: RoleFile) -> bool:
    """Return whether the role has a working check of its own, or a working hook of the project names it."""
    if role.has_edit_check or _working(project, role.hooks):
        return True
    text = _text_of_edit_hooks(project, role.client)
    return bool(text and re.search(rf"(?<![\w-]){re.escape(role.name)}(?![\w-])", text))


def dead_hooks(project: Project) -> Iterator[Finding]:
    """Yield a finding for each hook of a role, and each of the project that could stop one, whose script is broken."""
    hooks: list[tuple[Hook, str | None]] = []
    for role in project.roles:
        for file in project.as_loaded(role, "hooks"):
            in_spec = role.place_on(file.client, "hooks") if isinstance(role, SpecRole) else None
            hooks += [(hook._replace(place=in_spec or hook.place), role.name) for hook in file.hooks]
    for client in {client for role in project.roles if not project.is_loose(role) for client in role.clients}:
        hooks += [(hook, None) for hook in project.settings[client].hooks]
    for hook, name in hooks:
        if fault := _fault(project, hook):
            yield Finding(hook.place, f"this hook checks nothing: {fault[0]}", fault[1], role=name)
