"""Read a client's JSON and TOML files, with errors that have a position."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rolegen.clients.base import MAX_CHECKED, Hook, Settings
from rolegen.core.findings import Refusal, refusal
from rolegen.core.jsontext import without_comments
from rolegen.core.source import Source
from rolegen.core.workspace import Workspace

BLOCKING_EVENTS = ("PreToolUse", "SubagentStop")
_MAX_WILDCARDS = 5
_MAX_SLOW_TOML = 100_000
HOOK_WITHOUT_TYPE = "has a hook with no `type`"


def parse_json(source: Source, has_comments: bool = False) -> dict[str, Any]:
    """Return the object in a JSON file, or `{}` if the file is blank. Raises `Refusal` for any other content."""
    text = without_comments(source.text) if has_comments else source.text
    try:
        data = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        hint = "correct it" if has_comments else "correct it: JSON allows no comments and no trailing commas"
        raise refusal(f"invalid JSON: {error.msg}", hint, source.place(error.lineno, error.colno, 1)) from None
    except (RecursionError, ValueError):
        raise refusal("the JSON is too deep or too large to read", "flatten it", source.place()) from None
    if not isinstance(data, dict):
        raise refusal("the file must contain a JSON object", "start it with `{`", source.place())
    return data


def parse_toml(source: Source) -> dict[str, Any]:
    """Return the content of a TOML file. Raises `Refusal` if it is invalid or nested too deeply."""
    import tomllib

    if "." in source.text:
        # Matches a key or a table name such as `a.b.c.…` with 64 dots.
        deep_key = re.search(r"^[ \t\[]*(?:[\w\"'-]+\.){64}", source.text, re.M)
        if deep_key:
            place = source.place_at(deep_key.start())
            raise refusal("a key is nested deeper than the limit of 64", "flatten it", place)
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        # Codex reads TOML 1.1, which allows an inline table of several lines. Only the slower tomlkit knows that.
        if len(source.text) < _MAX_SLOW_TOML:
            import tomlkit

            with suppress(tomlkit.exceptions.TOMLKitError, RecursionError, ValueError):
                return tomlkit.parse(source.text).unwrap()
        # tomllib gives the position only in its message, which ends like ` (at line 3, column 7)`.
        position = re.search(r" \(at (?:line (\d+), column (\d+)|end of document)\)$", str(error))
        place = source.place(int(position[1]), int(position[2]), 1) if position and position[1] else source.place()
        cause = str(error)[: position.start()] if position else str(error)
        hint = "check the quotes; inside \"…\" a backslash must be doubled, inside '''…''' it is plain text"
        raise refusal(f"invalid TOML: {cause}", hint, place) from None
    except (RecursionError, ValueError):
        raise refusal("the TOML is too deep or too large to read", "flatten it", source.place()) from None


def read_config(
    workspace: Workspace, path: str, settings: Settings, has_comments: bool = False
) -> tuple[Source, dict[str, Any]] | None:
    """Return a JSON or TOML file and its parsed content, or None if it is missing or invalid.

    The errors for an invalid file are added to `settings.unreadable`. `has_comments` allows comments in JSON.
    """
    if not workspace.exists(path):
        return None
    try:
        source = workspace.read(path)
        return source, parse_toml(source) if path.endswith(".toml") else parse_json(source, has_comments)
    except Refusal as refused:
        settings.unreadable += refused.findings
        return None


def table(data: Any, key: str) -> dict[str, Any]:
    """Return `data[key]` if it is a dict, and otherwise an empty dict."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, dict) else {}


def array(data: Any, key: str) -> list[Any]:
    """Return `data[key]` if it is a list, and otherwise an empty list."""
    value = data.get(key) if isinstance(data, dict) else None
    return value if isinstance(value, list) else []


def matches_tool(matcher: Any, tool: str) -> bool:
    """Return whether a hook's matcher, which is a list of names or else a regular expression, selects a tool."""
    text = str(matcher or "*")
    if re.fullmatch(r"[\w ,|-]+", text):
        return tool in map(str.strip, re.split("[|,]", text))
    # A pattern that repeats a group, or has many wildcards, may take very long to fail. It is assumed to match.
    if text == "*" or re.search(r"\)[*+{]", text) or len(re.findall(r"[*+?{]", text)) > _MAX_WILDCARDS:
        return True
    try:
        return re.search(text, tool) is not None
    except (re.error, RecursionError, OverflowError):
        return False


def user_hooks(source: Source, data: Any, events: Iterable[str], *editing_tools: str) -> list[Hook]:
    """Return the hooks for these events, other than the guard's, in the format that Claude Code and Codex share."""
    found: list[Hook] = []
    groups = [(event, group) for event in events for group in array(table(data, "hooks"), event)]
    for event, group in groups:
        for hook in array(group, "hooks"):
            command = str(hook.get("command", "")) if isinstance(hook, dict) else ".rolegen/"
            if ".rolegen/" not in command and len(found) < MAX_CHECKED:
                before_tool, is_async = event == "PreToolUse", hook.get("async") is True
                sees_edits = before_tool and any(matches_tool(group.get("matcher"), tool) for tool in editing_tools)
                longest_word = max(re.findall(r"[\w./-]+", command), key=len, default="hooks")
                found.append(
                    Hook(command, source.find(longest_word), before_tool, is_async, sees_edits and not is_async)
                )
    return found


def stop_if_invalid(settings: Settings, title: str, *paths: str) -> None:
    """Move the syntax errors in these files from `settings.unreadable` to `settings.off`."""
    for error in list(settings.unreadable):
        if error.place.path in paths and error.message.startswith("invalid "):
            settings.unreadable.remove(error)
            settings.off.append(error._replace(message=f"{title} does not start with this file: {error.message}"))


def hook_fault(groups: Any, may_be_flat: bool = False) -> str | None:
    """Return what is wrong with the hooks of one event, or None. The text follows the event's name in a message.

    Several clients share the format `[{"matcher": …, "hooks": [{"type": "command", "command": …}]}]`.
    `may_be_flat` also accepts an entry that has no inner `hooks` list.
    """
    if not isinstance(groups, list) or not all(isinstance(group, dict) for group in groups):
        return "must be a list of maps"
    if not may_be_flat and not all(isinstance(group.get("hooks"), list) for group in groups):
        return "needs a `hooks` list in each entry"
    for group in groups:
        for hook in array(group, "hooks"):
            if not isinstance(hook, dict) or "type" not in hook:
                return HOOK_WITHOUT_TYPE
            if hook["type"] == "command" and "command" not in hook:
                return "has a hook with no `command`"
    return None
