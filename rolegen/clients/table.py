"""Check a role's header against a table of what its client accepts. A new key, tool or known mistake is a row."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from rolegen.clients.base import MAX_CHECKED, Context, RoleFile
from rolegen.core import rule_ids
from rolegen.core.findings import Edit, Fix, Place, Severity, clip, nearest

# How similar an unknown key must be to a valid one, from 0 to 1, to be treated as a typo.
KEY_SIMILARITY = 0.75
# Keys that authors write on purpose. They are only notes, even if they look like a typo or the client warns about them.
_HARMLESS_KEYS = ("mode", "module", "color", "version", "author", "tags", "category")
# Keys that change a role's behaviour in some client, so that an author who writes one expects an effect.
_SETTINGS_OF_OTHER_TOOLS = (
    *("tools", "permission", "permissions", "permissionmode", "hooks", "mcpservers", "skills", "whentouse"),
    *("temperature", "maxturns", "maxsteps", "timeout", "effort", "reasoningeffort", "prompt", "systemprompt"),
    *("applyto", "instructions"),
)
MODEL_ALIASES = ("sonnet", "opus", "haiku", "fable")
# How many lines after a key are searched for one of its entries.
_MAX_LIST_LINES = 60


class Fault(NamedTuple):
    """Why a client rejects a key or its value."""

    message: str
    help: str = "correct the value"
    name: str = ""
    """The unknown name, if listing that under `lint.known` makes the value valid."""


ValueCheck = Callable[[str, Any], Iterable[Fault]]
"""Takes a key and its value."""


def must_be(description: str, accepts: Callable[[Any], object], help: str = "correct the value") -> ValueCheck:
    return lambda key, value: () if accepts(value) else [Fault(f"`{key}` must be {description}", help)]


def one_of(*choices: str) -> ValueCheck:
    return must_be(f"one of {', '.join(choices)}", lambda value: value in choices)


def all_of(*checks: ValueCheck) -> ValueCheck:
    """Return a check that gives the faults of the first of `checks` that finds any."""
    return lambda key, value: next(filter(None, (list(check(key, value)) for check in checks)), ())


def is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def is_map_of(kind: type, value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, kind) for item in value.values())


ANY = all_of()
TEXT = must_be("text", lambda value: isinstance(value, str))
FLAG = must_be("`true` or `false`", lambda value: isinstance(value, bool))
NUMBER = must_be("a number", lambda value: type(value) in (int, float))
COUNT = must_be("a whole number above 0", lambda value: type(value) is int and value > 0)
MAP = must_be("a map", lambda value: isinstance(value, dict))
TEXT_LIST = must_be("a list", is_text_list)


def is_model_alias(value: Any) -> bool:
    """Return whether a model is named by one of the short names that only one client knows."""
    return str(value).lower().removesuffix("[1m]") in MODEL_ALIASES


def each(names: str, check: ValueCheck) -> dict[str, ValueCheck]:
    """Return a row for each of the keys in `names`, which are separated by spaces."""
    return dict.fromkeys(names.split(), check)


class Mistake(NamedTuple):
    """A value that the client accepts, and that does not do what its author expects."""

    keys: str
    """The keys that it is about, separated by spaces."""
    applies: Callable[[Any, RoleFile], object]
    """Takes the key's value, or each of its `entries`."""
    rule: str
    message: str
    """`{key}`, `{value}` and `{name}` stand for the key, its value or the entry, and the role's name."""
    help: str | Callable[[Any], str]
    severity: Severity | None = None
    at: Literal["key", "value", "entry"] = "value"
    entries: Callable[[Any], Iterable[Any]] = lambda value: [value]
    drops: bool = False
    """Whether the client then does not load the file."""
    group: str = ""
    """See `Finding.mistake`."""


class Table(NamedTuple):
    """What one client accepts in a role's header, and what it does with the rest."""

    keys: Mapping[str, ValueCheck]
    rejection: str
    """What the client does with an invalid value. It starts the message."""
    unknown_key: str
    """The message for an unknown `{key}`."""
    permission_keys: tuple[str, ...]
    required: tuple[str, ...] = ()
    on_invalid: Literal["ignores", "drops", "stops"] = "drops"
    """Whether it ignores the value, drops the role, or does not start at all."""
    on_unknown: Literal["ignores", "warns", "forwards", "drops"] = "ignores"
    """With `forwards`, the key is sent to the model's API, which is valid unless the key is a typo."""
    hints: Mapping[str, str] | None = None
    """The help for particular unknown keys."""
    renames_keys: bool = False
    """Whether a misspelled key gets a fix."""
    mistakes: tuple[Mistake, ...] = ()
    can_edit: Callable[[dict[str, Any]], bool] = lambda values: True
    has_shell: Callable[[dict[str, Any]], bool] = lambda values: True
    chooses_tools: Callable[[dict[str, Any]], bool] = lambda values: "tools" in values
    """Whether the header itself decides what the role may do, and does not leave that to the client's default."""

    def faults(self, values: Mapping[str, Any], known: frozenset[str]) -> Iterator[tuple[str, Fault]]:
        """Yield each key that the client rejects, or whose value it rejects, with the reason."""
        for key, value in list(values.items())[:MAX_CHECKED]:
            if key in known or (self.on_invalid == "ignores" and value in (None, "", [])):
                continue
            if key in self.keys:
                yield from ((key, fault) for fault in self.keys[key](key, value) if fault.name not in known)
            elif self.on_unknown == "drops":
                hint = (self.hints or {}).get(key) or unknown_name_help(nearest(key, self.keys, KEY_SIMILARITY))
                yield key, Fault(self.unknown_key.format(key=clip(key)), hint)


def check_header(role: RoleFile, table: Table, context: Context, keys: Iterable[str] | None = None) -> None:
    """Set what the role may do, and record a finding for each fault in its header. `keys` limits the check."""
    role.permission_keys = table.permission_keys
    role.can_edit, role.has_shell = table.can_edit(role.values), table.has_shell(role.values)
    role.says_readonly = not role.can_edit
    role.grants_writing = role.can_edit and table.chooses_tools(role.values)
    for key in table.required:
        if key not in role.values:
            role.drop(role.source.place(), f"{table.rejection}: it has no `{key}`", f"add `{key}:` to the header")
    checked = list(role.values if keys is None else keys)[:MAX_CHECKED]
    values = {key: role.values[key] for key in checked if key not in context.known}
    for key, fault in table.faults(values, context.known):
        place = role.key_place(key) if table.on_unknown == "drops" else role.place(key)
        message = f"{table.rejection}: {fault.message}"
        if table.on_invalid == "ignores":
            role.defect(rule_ids.UNKNOWN_KEY, place, message, "correct it, or remove the key")
        else:
            role.drop(place, message, fault.help)
            role.stops_client = table.on_invalid == "stops"
    if table.on_unknown != "drops":
        explained = {key for mistake in table.mistakes for key in mistake.keys.split()}
        unknown = [key for key in values if key not in table.keys and key not in explained]
        for key in unknown:
            _report_unknown_key(role, table, key, is_only_one=len(unknown) == 1)
    values.setdefault("name", role.name)
    for mistake in table.mistakes:
        for key in filter(values.__contains__, mistake.keys.split()):
            for value in list(mistake.entries(values[key]))[:MAX_CHECKED]:
                if not (isinstance(value, str) and value in context.known) and mistake.applies(value, role):
                    _report_mistake(role, mistake, key, value)


def _report_unknown_key(role: RoleFile, table: Table, key: str, is_only_one: bool) -> None:
    """Record a key that the client does not know. It is only a note if it looks like the author's own data."""
    suggestion = nearest(key, table.keys, KEY_SIMILARITY)
    fix = rename_fix(role, key, suggestion) if table.renames_keys else None
    # An author who wrote several keys that the client warns about has a format of their own.
    is_stray = table.on_unknown == "warns" and is_only_one
    if table.on_unknown == "forwards":
        if not suggestion:
            return
    elif key in _HARMLESS_KEYS:
        suggestion, is_stray = None, False
    is_setting = key.lower().replace("_", "").replace("-", "") in _SETTINGS_OF_OTHER_TOOLS
    severity: Severity | None = None if suggestion or is_setting or is_stray else "note"
    message = table.unknown_key.format(key=clip(key))
    role.defect(rule_ids.UNKNOWN_KEY, role.key_place(key), message, unknown_name_help(suggestion), severity, fix)


def _report_mistake(role: RoleFile, mistake: Mistake, key: str, value: Any) -> None:
    words = {"key": key, "value": clip(str(value)), "name": role.name}
    message = re.sub(r"\{(key|value|name)\}", lambda found: words[found[1]], mistake.message)
    hint = mistake.help if isinstance(mistake.help, str) else mistake.help(value)
    if mistake.at == "entry":
        place = entry_place(role, key, value)
    else:
        place = role.key_place(key) if mistake.at == "key" else role.place(key)
    role.defect(mistake.rule, place, message, hint, mistake.severity, mistake=mistake.group)
    role.loads = role.loads and not mistake.drops


def entry_place(role: RoleFile, key: str, entry: str) -> Place:
    """Return the position of one entry in the list or map under `key`, or else of the whole value."""
    position = role.key_positions[key]
    lines = role.source.lines[position.line - 1 : position.line + _MAX_LIST_LINES]
    for number, line in enumerate(lines, position.line):
        search_from = position.value_column - 1 if number == position.line else 0
        if (start := line.find(entry, search_from)) >= 0:
            return role.source.place(number, start + 1, len(entry))
    return role.place(key)


def rename_fix(role: RoleFile, key: str, new_key: str | None) -> Fix | None:
    """Return an unsafe fix that renames a key, or None if there is no new name or the header already has it."""
    if not new_key or new_key in role.values:
        return None
    place = role.key_place(key)
    return Fix(Edit(place.line, place.column, place.line, place.column + len(key), new_key), safe=False)


def unknown_name_help(suggestion: str | None) -> str:
    """Return the hint for an unknown key or tool. `suggestion` is the most similar valid name, if there is one."""
    return f"did you mean `{suggestion}`?" if suggestion else "remove it; if it is new, add it to `lint.known`"
