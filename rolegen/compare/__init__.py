"""Compare files by their content, so that a formatter's changes are ignored and a person's are not."""

import hashlib
import json

from rolegen.compare import body, code
from rolegen.core.cache import cached


@cached
def content_digest(path: str, text: str) -> str:
    """Return a digest of a file that stays the same when a formatter rewrites it. `path` gives the file's format."""
    content: object
    if path.endswith((".md", ".mdc")):
        content = body.document_content(text)
    elif path.endswith((".yaml", ".yml")):
        content = code.yaml_content(text)
    elif path.endswith(".toml"):
        content = code.toml_content(text)
    elif path.endswith(".js"):
        content = code.script_content(text)
    else:
        content = [line.rstrip() for line in text.split("\n") if line.strip()]
    return _digest(content)


def markdown_digest(text: str) -> str:
    """Return the same kind of digest for Markdown that has no header."""
    return _digest(body.body_content(text))


def is_same_markdown(one: str, other: str) -> bool:
    return one == other or markdown_digest(one) == markdown_digest(other)


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
