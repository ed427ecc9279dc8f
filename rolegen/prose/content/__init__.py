"""Compare files by their content, so that a formatter's changes are ignored and a person's are not."""

import hashlib
import json

from rolegen.core.cache import cached
from rolegen.prose.content import body, code
from rolegen.prose.markdown import header_end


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
    return short_digest(content)


def details_digest(path: str, text: str) -> str:
    """Return a digest of what `content_digest` overlooks. If both are unchanged, nobody has edited the file."""
    lines = text.split("\n")
    return short_digest(body.overlooked("\n".join(lines[header_end(lines) :])) if path.endswith(".md") else [])


def markdown_digest(text: str) -> str:
    """Return the same kind of digest for Markdown that has no header."""
    return short_digest(body.body_content(text))


def is_same_markdown(one: str, other: str, strictly: bool = False) -> bool:
    """Return whether a formatter could have made one text from the other. `strictly` rules out any edit."""
    if one == other:
        return True
    is_alike = markdown_digest(one) == markdown_digest(other)
    return is_alike and (not strictly or body.overlooked(one) == body.overlooked(other))


def short_digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:8]
