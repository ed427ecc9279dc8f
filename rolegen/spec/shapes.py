"""Building blocks for a definition that both checks a YAML tree and describes itself as JSON Schema."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from rolegen.core.findings import clip, suggest
from rolegen.core.yamltree import Node, resolve

Schema = dict[str, Any]
_LARGEST_COUNT = 5000
_BOOLEAN_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Mismatch(NamedTuple):
    node: Node
    trail: tuple[str, ...]
    message: str
    help: str


class Shape(Protocol):
    @property
    def expected(self) -> str: ...

    def fits(self, node: Node) -> bool:
        """Whether `node` is of the right type, whatever its content."""

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        """What is wrong with the content of a node that fits."""

    def schema(self) -> Schema: ...


def validate(shape: Shape, node: Node, trail: tuple[str, ...] = ()) -> Iterator[Mismatch]:
    for key in node.repeated:
        yield Mismatch(key, (), f"`{clip(key.text)}` is given twice", "keep one of the two")
    if shape.fits(node):
        yield from shape.check(node, trail)
    else:
        yield _wrong_type(shape, node, trail)


def _subject(trail: tuple[str, ...]) -> str:
    return f"`{clip(trail[-1])}`" if trail else "the file"


def _wrong_type(shape: Shape, node: Node, trail: tuple[str, ...]) -> Mismatch:
    if isinstance(shape, Flag) and node.text.lower() in _BOOLEAN_WORDS:
        right = str(_BOOLEAN_WORDS[node.text.lower()]).lower()
        message = f"`{trail[-1]}: {node.style}{node.text}{node.style}` must be `{right}`"
        return Mismatch(node, trail, message, f"write `{trail[-1]}: {right}`")
    if node.value is None:
        return Mismatch(node.key or node, trail, f"{_subject(trail)} has no value", f"give it {shape.expected}")
    fits_quoted = isinstance(shape, Text) or (node.text and shape.fits(Node(node.text, 0, 0)))
    fits_unquoted = node.style in ("'", '"') and shape.fits(Node(resolve(node.text), 0, 0))
    hint = "if you meant it as text, put it in quotes" if fits_quoted else f"write {shape.expected} here"
    if fits_unquoted:
        hint += ", without quotes"
    return Mismatch(node, trail, f"{_subject(trail)} must be {shape.expected}", hint)


@dataclass(slots=True)
class Text:
    """`fault` returns the message and help for a bad value; `choices` limits it to a few words."""

    expected: str = "text"
    fault: Callable[[str], tuple[str, str] | None] | None = None
    choices: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, str)

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        if self.choices and node.value not in self.choices:
            message = f"`{clip(node.value)}` is not {self.expected}"
            yield Mismatch(node, trail, message, suggest(node.value, self.choices))
        elif not node.value.strip():
            yield Mismatch(node, trail, f"`{clip(trail[-1])}` is empty", f"give it {self.expected}")
        elif self.fault and (fault := self.fault(node.value)):
            yield Mismatch(node, trail, *fault)

    def schema(self) -> Schema:
        if self.choices:
            return {"enum": list(self.choices)}
        schema: Schema = {"type": "string", "minLength": 1}
        if self.examples:
            schema["examples"] = list(self.examples)
        return schema


class Flag:
    expected = "`true` or `false`"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, bool)

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        return iter(())

    def schema(self) -> Schema:
        return {"type": "boolean"}


class Count:
    expected = "a whole number"

    def fits(self, node: Node) -> bool:
        return type(node.value) is int

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        if not 1 <= node.value <= _LARGEST_COUNT:
            yield Mismatch(node, trail, f"{_subject(trail)} is out of range", f"give it 1 to {_LARGEST_COUNT}")

    def schema(self) -> Schema:
        return {"type": "integer", "minimum": 1, "maximum": _LARGEST_COUNT}


@dataclass(slots=True)
class Version:
    current: int
    expected = "a whole number"

    def fits(self, node: Node) -> bool:
        return type(node.value) is int

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        if node.value > self.current:
            message = f"version {node.value} is for a newer release of rolegen; this one reads version {self.current}"
            yield Mismatch(node, trail, message, "upgrade rolegen")
        elif node.value != self.current:
            message = f"this rolegen reads version {self.current}, not {node.value}"
            yield Mismatch(node, trail, message, f"write `version: {self.current}`")

    def schema(self) -> Schema:
        return {"const": self.current}


@dataclass(slots=True)
class Many:
    """One item, or a list of them."""

    item: Shape
    at_least: int = 0

    @property
    def expected(self) -> str:
        return f"{self.item.expected}, or a list of them"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, list) or self.item.fits(node)

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        if len(node.items()) < self.at_least:
            yield Mismatch(node, trail, f"`{trail[-1]}` is an empty list", f"give it {self.item.expected}")
        for item in node.items():
            yield from validate(self.item, item, trail)

    def schema(self) -> Schema:
        item = self.item.schema()
        return {"anyOf": [item, {"type": "array", "items": item, "minItems": self.at_least}]}


@dataclass(slots=True)
class Either:
    expected: str
    choices: tuple[Shape, ...]

    def fits(self, node: Node) -> bool:
        return any(choice.fits(node) for choice in self.choices)

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        return next(choice for choice in self.choices if choice.fits(node)).check(node, trail)

    def schema(self) -> Schema:
        return {"anyOf": [choice.schema() for choice in self.choices]}


@dataclass(slots=True)
class MapOf:
    """A map with keys of the user's choosing. Without `value`, anything goes."""

    value: Shape | None = None
    expected: str = "a map"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        for key, child in node.value.items():
            if self.value:
                yield from validate(self.value, child, (*trail, key))

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.value.schema() if self.value else True}


class Key(NamedTuple):
    """`missing` is the help for a required key that is absent; an optional key has none."""

    shape: Shape
    doc: str
    missing: str = ""


@dataclass(slots=True)
class Record:
    """A map with known keys. `elsewhere` holds the help for keys that people put here by mistake."""

    keys: dict[str, Key]
    elsewhere: dict[str, str] = field(default_factory=dict)
    expected: str = "a map of keys"

    def fits(self, node: Node) -> bool:
        return isinstance(node.value, dict)

    def check(self, node: Node, trail: tuple[str, ...]) -> Iterator[Mismatch]:
        for name, child in node.value.items():
            if name in self.keys:
                yield from validate(self.keys[name].shape, child, (*trail, name))
            elif not name.startswith("x-"):
                hint = self.elsewhere.get(name) or suggest(name, self.keys)
                yield Mismatch(child.key or child, trail, f"unknown key `{clip(name)}`", hint)
        for name, key in self.keys.items():
            if key.missing and name not in node.value:
                yield Mismatch(node.key or node, (*trail, name), f"{_subject(trail)} has no `{name}`", key.missing)

    def schema(self) -> Schema:
        schema: Schema = {
            "type": "object",
            "properties": {name: {"description": k.doc, **k.shape.schema()} for name, k in self.keys.items()},
            "patternProperties": {"^x-": {"description": "Ignored: a place for YAML anchors."}},
            "additionalProperties": False,
        }
        if required := [name for name, key in self.keys.items() if key.missing]:
            schema["required"] = required
        return schema
