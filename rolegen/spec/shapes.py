"""The types ("shapes") that `definition` is built from. Each validates a YAML node and has a JSON Schema."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from rolegen.core.findings import clip, suggest
from rolegen.core.yamltree import Node, resolve

Schema = dict[str, Any]
_MAX_COUNT = 5000
# Text that people write for a boolean. In YAML 1.2 only unquoted `true` and `false` are booleans.
_BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Mismatch(NamedTuple):
    """One validation error."""

    node: Node
    """The node to point at."""
    key_path: tuple[str, ...]
    """The keys that lead to the invalid value, such as `("roles", "builder", "write")`."""
    message: str
    help: str


class Shape(Protocol):
    """The type of a value in a spec."""

    @property
    def expected(self) -> str:
        """The type's name in error messages, such as "a glob" or "a whole number"."""

    def fits(self, node: Node) -> bool:
        """Return whether `node` has the right YAML type. Its content is not checked."""

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        """Yield the errors in the content of a node for which `fits` is true."""

    def schema(self) -> Schema: ...


def validate(shape: Shape, node: Node, key_path: tuple[str, ...] = ()) -> Iterator[Mismatch]:
    """Yield every error in `node` and in the nodes below it."""
    for key in node.repeated:
        yield Mismatch(key, (), f"`{clip(key.text)}` is given twice", "keep one of the two")
    if shape.fits(node):
        yield from shape.check(node, key_path)
    else:
        yield _wrong_type(shape, node, key_path)


def _subject(key_path: tuple[str, ...]) -> str:
    """Return what a message calls the value at `key_path`."""
    return f"`{clip(key_path[-1])}`" if key_path else "the file"


def _wrong_type(shape: Shape, node: Node, key_path: tuple[str, ...]) -> Mismatch:
    """Return the error for a node of the wrong type. Its hint says so if adding or removing quotes would fix it."""
    if isinstance(shape, Flag) and node.text.lower() in _BOOLEAN_WORDS:
        correct = str(_BOOLEAN_WORDS[node.text.lower()]).lower()
        message = f"`{key_path[-1]}: {node.style}{node.text}{node.style}` must be `{correct}`"
        return Mismatch(node, key_path, message, f"write `{key_path[-1]}: {correct}`")
    if node.value is None:
        return Mismatch(node.key or node, key_path, f"{_subject(key_path)} has no value", f"give it {shape.expected}")
    fits_quoted = isinstance(shape, Text) or (node.text and shape.fits(Node(node.text, 0, 0)))
    fits_unquoted = node.style in ("'", '"') and shape.fits(Node(resolve(node.text), 0, 0))
    hint = "if you meant it as text, put it in quotes" if fits_quoted else f"write {shape.expected} here"
    if fits_unquoted:
        hint += ", without quotes"
    return Mismatch(node, key_path, f"{_subject(key_path)} must be {shape.expected}", hint)


class Text(NamedTuple):
    """A string that is not empty."""

    expected: str = "text"
    fault: Callable[[str], tuple[str, str] | None] | None = None
    """A further check. It returns an error message and a hint, or None if the string is valid."""
    choices: tuple[str, ...] = ()
    """The only values that are allowed. If it is empty, any value is."""
    examples: tuple[str, ...] = ()
    """Values for an editor to suggest."""

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, str)

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        if self.choices and node.value not in self.choices:
            message = f"`{clip(node.value)}` is not {self.expected}"
            yield Mismatch(node, key_path, message, suggest(node.value, self.choices))
        elif not node.value.strip():
            yield Mismatch(node, key_path, f"`{clip(key_path[-1])}` is empty", f"give it {self.expected}")
        elif self.fault and (fault := self.fault(node.value)):
            yield Mismatch(node, key_path, *fault)

    def schema(self) -> Schema:
        if self.choices:
            return {"enum": list(self.choices)}
        schema: Schema = {"type": "string", "minLength": 1}
        if self.examples:
            schema["examples"] = list(self.examples)
        return schema


class Flag:
    """A boolean."""

    expected = "`true` or `false`"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, bool)

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        return iter(())

    def schema(self) -> Schema:
        return {"type": "boolean"}


class Count:
    """An integer from 1 to `_MAX_COUNT`."""

    expected = "a whole number"

    def fits(self, node: Node) -> bool:
        return type(node.value) is int

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        if not 1 <= node.value <= _MAX_COUNT:
            yield Mismatch(
                node, key_path, f"{_subject(key_path)} is out of range", f"use a number from 1 to {_MAX_COUNT}"
            )

    def schema(self) -> Schema:
        return {"type": "integer", "minimum": 1, "maximum": _MAX_COUNT}


@dataclass(slots=True)
class Version:
    """The version of the format, which must equal `current`."""

    current: int
    expected = "a whole number"

    def fits(self, node: Node) -> bool:
        return type(node.value) is int

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        if node.value > self.current:
            message = f"version {node.value} is for a newer release of rolegen; this one reads version {self.current}"
            yield Mismatch(node, key_path, message, "upgrade rolegen")
        elif node.value != self.current:
            message = f"this rolegen reads version {self.current}, not {node.value}"
            yield Mismatch(node, key_path, message, f"write `version: {self.current}`")

    def schema(self) -> Schema:
        return {"const": self.current}


class Many(NamedTuple):
    """One item, or a list of them."""

    item: Shape
    at_least: int = 0
    """The minimum length of the list."""

    @property
    def expected(self) -> str:
        return f"{self.item.expected}, or a list of them"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, list) or self.item.fits(node)

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        if len(node.items()) < self.at_least:
            yield Mismatch(node, key_path, f"`{key_path[-1]}` is an empty list", f"give it {self.item.expected}")
        for item in node.items():
            yield from validate(self.item, item, key_path)

    def schema(self) -> Schema:
        item = self.item.schema()
        return {"anyOf": [item, {"type": "array", "items": item, "minItems": self.at_least}]}


class Either(NamedTuple):
    """A value of one of several shapes. It is checked against the first one whose YAML type it has."""

    expected: str
    choices: tuple[Shape, ...]

    def fits(self, node: Node) -> bool:
        return any(choice.fits(node) for choice in self.choices)

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        return next(choice for choice in self.choices if choice.fits(node)).check(node, key_path)

    def schema(self) -> Schema:
        return {"anyOf": [choice.schema() for choice in self.choices]}


class MapOf(NamedTuple):
    """A map whose keys the user chooses."""

    value: Shape
    expected: str = "a map"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        for key, child in node.value.items():
            yield from validate(self.value, child, (*key_path, key))

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.value.schema()}


class Key(NamedTuple):
    """One key of a `Record`."""

    shape: Shape
    description: str
    """The text that an editor shows for the key."""
    missing_hint: str = ""
    """The hint to show if the key is missing. A key that has this hint is required."""


@dataclass(slots=True)
class Record:
    """A map with a fixed set of keys. Keys that start with `x-` are also allowed, and are ignored."""

    keys: dict[str, Key]
    misplaced_hints: dict[str, str] = field(default_factory=dict)
    """Keys that people put here by mistake, each with the hint to show."""
    is_open: bool = False
    """Whether it may have any other key too."""
    expected: str = "a map of keys"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def check(self, node: Node, key_path: tuple[str, ...]) -> Iterator[Mismatch]:
        for name, child in node.value.items():
            if name in self.keys:
                yield from validate(self.keys[name].shape, child, (*key_path, name))
            elif not self.is_open and not name.startswith("x-"):
                hint = self.misplaced_hints.get(name) or suggest(name, self.keys)
                yield Mismatch(child.key or child, key_path, f"unknown key `{clip(name)}`", hint)
        for name, key in self.keys.items():
            if key.missing_hint and name not in node.value:
                message = f"{_subject(key_path)} has no `{name}`"
                yield Mismatch(node.key or node, (*key_path, name), message, key.missing_hint)

    def schema(self) -> Schema:
        properties = {name: {"description": key.description, **key.shape.schema()} for name, key in self.keys.items()}
        custom_key = {"description": "rolegen ignores keys that start with `x-`. Use them to define YAML anchors."}
        schema: Schema = {
            "type": "object",
            "properties": properties,
            "patternProperties": {"^x-": custom_key},
            "additionalProperties": self.is_open,
        }
        if required := [name for name, key in self.keys.items() if key.missing_hint]:
            schema["required"] = required
        return schema
