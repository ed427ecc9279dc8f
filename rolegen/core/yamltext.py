"""Write a value as one line of YAML that has the same meaning in YAML 1.1 and 1.2."""

import re
from typing import Any

from rolegen.core.regex import regex

# Text that needs quotes because YAML would read a part of it as syntax: "*.md", "- a", "a: b", "a #b", "".
_SYNTAX = regex(r"""^(?:[-?:](?: |$)|[ ,\[\]{}#&*!|>'"%@`])|: | #|[: ]$|^$""")
# Characters that can be written only as escapes.
_UNPRINTABLE = regex("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# A quick test for text that may not be read as a string. It avoids importing ruamel.yaml for ordinary words.
_MAYBE_NON_STRING = regex(r"[-+.~=<0-9]|(?:y|n|yes|no|on|off|true|false|null)$", re.IGNORECASE)


class Unquoted(str):
    """Text such as `2024-01-31` or `yes` that a user wrote without quotes. Parsers differ on it, so it gets none."""


def as_typed(text: str) -> str:
    """Return the text of an unquoted scalar, in a form that is written back without quotes."""
    return Unquoted(text) if _MAYBE_NON_STRING.match(text) else text


def _is_read_as_non_string(text: str) -> bool:
    """Return whether either YAML version reads the unquoted `text` as a number, a date, a boolean or null."""
    if isinstance(text, Unquoted) or not _MAYBE_NON_STRING.match(text):
        return False
    from ruamel.yaml.resolver import implicit_resolvers

    if text in ("y", "Y", "n", "N"):
        return False  # YAML 1.1 lists these as booleans, but common parsers read them as strings.
    return any(pattern.match(text) for _versions, _tag, pattern, _first_chars in implicit_resolvers)


def double_quoted(text: str) -> str:
    """Return `text` as a YAML string in double quotes."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", escaped) + '"'


def scalar(text: str) -> str:
    """Return `text` as a YAML string: unquoted if possible, and otherwise in the quotes that need fewer escapes."""
    if _UNPRINTABLE.search(text):
        return double_quoted(text)
    if not _SYNTAX.search(text) and not _is_read_as_non_string(text):
        return text
    if text.count("'") < text.count('"') + text.count("\\"):
        return "'" + text.replace("'", "''") + "'"
    return double_quoted(text)


def one_line(value: Any) -> str:
    """Return any value as one line of YAML. Lists and maps are written as `[a, b]` and `{a: b}`."""
    if isinstance(value, str):
        return scalar(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_in_brackets(key)}: {_in_brackets(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_in_brackets, value)) + "]"
    if isinstance(value, float):
        from decimal import Decimal

        return format(Decimal(repr(value)), "f")  # YAML 1.1 reads `1e-05` as text
    return "null" if value is None else str(value)


def _in_brackets(value: Any) -> str:
    """Return an item of a one-line list or map. Text gets quotes unless it is a simple word or path."""
    if isinstance(value, str) and (_is_read_as_non_string(value) or not re.fullmatch(r"\w+(?:[-./]\w+)*", value)):
        return double_quoted(value)
    return one_line(value)
