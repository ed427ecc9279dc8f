"""The content of JSON, YAML, TOML and JavaScript text, without the choices that a formatter makes."""

import json
import re

from rolegen.core.comments import toml_comments, yaml_comments
from rolegen.core.yamltree import Node, YamlError, parse_yaml

# A JSON string, or any other run of characters that a formatter keeps together.
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\w.+-]+|\S')
# A decimal number (group 1), a word, or one other character.
_SCRIPT_TOKEN = re.compile(r"(\d*\.\d+)|\w+|\S")
# What a formatter adds to or removes from JavaScript, CSS and HTML: JSX's `{" "}`, quotes, round brackets, semicolons,
# commas, the `/` in `<br />`, and the `|` before the first member of a union type.
_SCRIPT_STYLE = re.compile(r"""\{["'] ["']\}|\\?["']|[();,]|/(?=>)|(?<=[=:])\s*\|(?!\|)""")
_HEX_COLOUR = re.compile(r"#[0-9A-F]{3,8}\b", re.IGNORECASE)


def yaml_content(text: str) -> object:
    """Return the values and the comments of YAML, or the text itself if it is not valid."""
    try:
        values = [_node_content(parse_yaml(document)) for document in text.split("\n---\n")]
    except YamlError:
        return text
    return [values, [comment.text for comment in yaml_comments(text)]]


def _node_content(node: Node) -> object:
    if isinstance(node.value, dict):
        members = [[key, _node_content(child)] for key, child in node.value.items()]
        return {"map": members, "repeated": [key.text for key in node.repeated]}
    if isinstance(node.value, list):
        return [_node_content(child) for child in node.value]
    return [type(node.value).__name__, node.text]


def toml_content(text: str) -> object:
    """Return the values and the comments of TOML, or the text itself if it is not valid."""
    import tomllib

    try:
        values = json.dumps(tomllib.loads(text), sort_keys=True, default=str)
    except (ValueError, RecursionError):
        return text
    return [values, [comment.text for comment in toml_comments(text)]]


def json_content(text: str) -> object:
    """Return the tokens of JSON, which need not be valid. A comma at the end of a list or an object is left out."""
    return _JSON_TOKEN.findall(re.sub(r",(?=\s*\n\s*[]}])", "", text))


def script_content(text: str) -> object:
    """Return the words, numbers and operators of JavaScript, TypeScript, CSS or HTML."""
    text = _HEX_COLOUR.sub(lambda colour: colour[0].lower(), _SCRIPT_STYLE.sub(" ", text))
    return [str(float(token[1])) if token[1] else token[0] for token in _SCRIPT_TOKEN.finditer(text)]
