"""Estimate how much of a model's context a text takes."""

_BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    """Return a rough number of tokens. Counting UTF-8 bytes allows for scripts that take more tokens than English."""
    return -(-len(text.encode("utf-8", "replace")) // _BYTES_PER_TOKEN)
