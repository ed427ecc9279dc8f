"""The documentation of the rules and of the spec's keys, for `explain`, `rules` and editors."""

import inspect
from collections.abc import Iterator, Sequence

from rolegen.lint.rules import RULES, Rule
from rolegen.spec import definition
from rolegen.spec.shapes import Either, Flag, Key, Many, MapOf, Record, Shape, Text, Version

# The rules' documentation, built from their docstrings, for `explain`, `rules`, SARIF and docs/rules.md.


def summary(rule: Rule) -> str:
    """Return the first line of the rule's docstring."""
    return (rule.__doc__ or "").partition("\n")[0]


def overview(rule: Rule) -> str:
    """Return the summary and the paragraph after it on one line, without a last sentence that introduces a list."""
    text = " ".join(" ".join((rule.__doc__ or "").split("\n\n")[:2]).split())
    return text[: text.rfind(". ") + 1] if text.endswith(":") else text


def manual(rule: Rule) -> str:
    """Return the rule's full documentation as a Markdown section."""
    text = inspect.cleandoc(rule.__doc__ or "")
    return f"## {rule.ID}\n\nSeverity: {rule.SEVERITY}. {text}\n"


def reference_page() -> str:
    """Return the text of docs/rules.md: a table of the rules, then the manual of each."""
    rows = [f"| [`{name}`](#{name}) | {rule.SEVERITY} | {summary(rule)} |" for name, rule in RULES.items()]
    head = [
        "# Rules",
        "",
        "<!-- Written by `rolegen rules --format markdown`. Edit the rules' docstrings. -->",
        "",
    ]
    table = ["| Rule | Severity | Fires when |", "|---|---|---|", *rows, ""]
    return "\n".join([*head, *table, *map(manual, RULES.values())]).rstrip("\n")


# Look up the keys of a spec and their documentation, for `explain` and for editors.


def _alternatives(shape: Shape) -> list[Shape]:
    """Return the shapes that a value, or an item in a list of values, may have."""
    if isinstance(shape, Many):
        return _alternatives(shape.item)
    if isinstance(shape, Either):
        return [each for choice in shape.choices for each in _alternatives(choice)]
    return [shape]


def _value_of_map(shape: Shape) -> Shape | None:
    """Return the shape of the values, if this is a map whose keys the user chooses."""
    return shape.value if isinstance(shape, MapOf) else None


def keys_of(shape: Shape) -> dict[str, Key]:
    """Return the keys that a value of this shape may have."""
    return {name: key for each in _alternatives(shape) if isinstance(each, Record) for name, key in each.keys.items()}


def values_of(shape: Shape) -> list[str]:
    """Return the fixed values to suggest for this shape."""
    found: list[str] = []
    for each in _alternatives(shape):
        if isinstance(each, Text):
            found += each.choices or each.examples
        elif isinstance(each, Flag):
            found += ["true", "false"]
        elif isinstance(each, Version):
            found.append(str(each.current))
    return found


def shape_at(shape: Shape, path: Sequence[str]) -> Shape | None:
    """Return the shape of the value that these keys lead to, as in `("roles", "builder", "write")`."""
    if not path:
        return shape
    key = keys_of(shape).get(path[0])
    inner = key.shape if key else _value_of_map(shape)
    return shape_at(inner, path[1:]) if inner else None


def key_at(shape: Shape, path: Sequence[str]) -> Key | None:
    """Return the definition of the last key of `path`."""
    parent = shape_at(shape, path[:-1])
    return keys_of(parent).get(path[-1]) if parent else None


def _keys_below(shape: Shape, prefix: str) -> Iterator[tuple[str, Key]]:
    for name, key in keys_of(_value_of_map(shape) or shape).items():
        yield prefix + name, key
        yield from _keys_below(key.shape, f"{prefix}{name}.")


def all_keys() -> dict[str, Key]:
    """Return every key by its full name. Names that the user chooses are left out, as in `roles.write`."""
    found = sorted(_keys_below(definition.SPEC, ""), key=lambda entry: entry[0].startswith("defaults."))
    return dict(found)


def keys_named(name: str) -> dict[str, Key]:
    """Return the keys that `name` may mean, by full name. One that is allowed in several places is listed once."""
    found: dict[str, Key] = {}
    for full_name, key in all_keys().items():
        if f".{full_name}".endswith(f".{name}") and key not in found.values():
            found[full_name] = key
    if not found and (exact := key_at(definition.SPEC, name.split("."))):
        return {name: exact}
    return found


def key_names() -> list[str]:
    """Return the full name and the last part of every key."""
    return [name for full_name in all_keys() for name in (full_name, full_name.rpartition(".")[2])]


def key_manual(name: str, key: Key) -> str:
    """Return a key's documentation as a Markdown section."""
    text = f"## {name}\n\n{key.description}\n\nValue: {key.shape.expected}.\n"
    inner = _value_of_map(key.shape) or key.shape
    for label, names in (("Values include", values_of(inner)), ("Keys", keys_of(inner))):
        if names and not all(f"`{each}`" in key.shape.expected for each in names):
            text += f"{label}: {', '.join(f'`{each}`' for each in names)}.\n"
    return text
