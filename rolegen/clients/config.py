"""Read a client's JSON and TOML files, with errors that have a position."""

import json
import re
from typing import Any

from rolegen.clients.base import Settings
from rolegen.core.findings import Refusal, refusal
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace

NO_TYPE = "has a hook with no `type`"
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*+[]}])')


def without_comments(text: str) -> str:
    """JSON with comments and trailing commas, as plain JSON. Every position stays."""
    return _COMMENT.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)


def parse_json(source: Source) -> dict[str, Any]:
    try:
        data = json.loads(source.text) if source.text.strip() else {}
    except json.JSONDecodeError as error:
        hint = "correct it: JSON allows no comments and no comma before a closing bracket"
        raise refusal(f"invalid JSON: {error.msg}", hint, source.place(error.lineno, error.colno, 1)) from None
    except (RecursionError, ValueError):
        raise refusal("the JSON is too deep or too large to read", "flatten it", source.place()) from None
    if not isinstance(data, dict):
        raise refusal("the file must hold a JSON object", "start it with `{`", source.place())
    return data


def parse_toml(source: Source) -> dict[str, Any]:
    import tomllib

    if deep := re.search(r"^[ \t\[]*(?:[\w\"'-]+\.){64}", source.text, re.M) if "." in source.text else None:
        raise refusal("a key is nested deeper than the limit of 64", "flatten it", source.place_at(deep.start()))
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        where = re.search(r" \(at (?:line (\d+), column (\d+)|end of document)\)$", str(error))
        place = source.place(int(where[1]), int(where[2]), 1) if where and where[1] else source.place()
        cause = str(error)[: where.start() if where else None]
        hint = "check the quotes; inside \"…\" a backslash must be doubled, inside '''…''' it is plain text"
        raise refusal(f"invalid TOML: {cause}", hint, place) from None
    except (RecursionError, ValueError):
        raise refusal("the TOML is too deep or too large to read", "flatten it", source.place()) from None


def read_config(
    workspace: Workspace, path: str, settings: Settings, has_comments: bool = False
) -> tuple[Source, dict[str, Any]] | None:
    """The file and its content; None if it is absent, or damaged, which goes into `settings`."""
    if not workspace.exists(path):
        return None
    try:
        source = workspace.read(path)
        if has_comments:
            return source, parse_json(Source(path, without_comments(source.text)))
        return source, parse_toml(source) if path.endswith(".toml") else parse_json(source)
    except Refusal as refused:
        settings.unreadable += refused.findings
        return None


def table(data: Any, key: str) -> dict[str, Any]:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, dict) else {}


def array(data: Any, key: str) -> list[Any]:
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, list) else []


def edit_hooks(data: Any) -> list[str]:
    """The commands that run before an edit, in the hook format that Claude Code and Codex share."""
    return [
        str(hook.get("command", ""))
        for group in array(table(data, "hooks"), "PreToolUse")
        if isinstance(group, dict) and re.search(r"^\.?\*?$|Write|Edit|apply_patch", str(group.get("matcher", "")))
        for hook in array(group, "hooks")
        if isinstance(hook, dict)
    ]


def hook_fault(groups: Any, may_be_flat: bool = False) -> str | None:
    """What is wrong with one event's hooks, in the format that several clients share."""
    if not isinstance(groups, list) or not all(isinstance(group, dict) for group in groups):
        return "must be a list of maps"
    if not may_be_flat and not all(isinstance(group.get("hooks"), list) for group in groups):
        return "needs a `hooks` list in each entry"
    for hook in (hook for group in groups for hook in array(group, "hooks")):
        if not isinstance(hook, dict) or "type" not in hook:
            return NO_TYPE
        if hook["type"] == "command" and "command" not in hook:
            return "has a hook with no `command`"
    return None
