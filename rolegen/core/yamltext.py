"""Write a value as one line of YAML that versions 1.1 and 1.2 read alike."""

import io
import re
from typing import Any

_SYNTAX = re.compile(r"""^(?:[-?:](?: |$)|[ ,\[\]{}#&*!|>'"%@`])|: | #|[: ]$|^$""")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MAYBE_TYPED = re.compile(r"[-+.~=<0-9]|(?:y|n|yes|no|on|off|true|false|null)$", re.IGNORECASE)


def _is_typed(text: str) -> bool:
    """Whether either YAML version reads the bare `text` as a number, a date, a boolean or null."""
    if not _MAYBE_TYPED.match(text):
        return False
    from ruamel.yaml.resolver import implicit_resolvers

    return text not in ("y", "Y", "n", "N") and any(rule[2].match(text) for rule in implicit_resolvers)


def double_quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", escaped) + '"'


def scalar(text: str) -> str:
    """Bare where YAML allows it, else in the quotes that need fewer escapes."""
    if _UNPRINTABLE.search(text):
        return double_quoted(text)
    if not _SYNTAX.search(text) and not _is_typed(text):
        return text
    if text.count("'") < text.count('"') + text.count("\\"):
        return "'" + text.replace("'", "''") + "'"
    return double_quoted(text)


def one_line(value: Any) -> str:
    if isinstance(value, str):
        return scalar(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    from ruamel.yaml import YAML

    writer, stream = YAML(), io.StringIO()
    writer.default_flow_style, writer.width = True, 2**30
    if isinstance(value, dict | list):
        writer.dump(_quote_strings(value), stream)
        return stream.getvalue().strip()
    writer.dump([value], stream)  # alone, a scalar would be followed by an end-of-document mark
    return stream.getvalue().strip().removeprefix("[").removesuffix("]")


def _quote_strings(value: Any) -> Any:
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    if isinstance(value, dict):
        return {_quote_strings(key): _quote_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_quote_strings(item) for item in value]
    if isinstance(value, str) and (_is_typed(value) or not re.fullmatch(r"\w+(?:[-./]\w+)*", value)):
        return DoubleQuotedScalarString(value)
    return value
