"""Measure and search large texts."""

import string

# Find which of many words a large text contains, in one fast pass.

_WORD_BYTES = (string.ascii_letters + string.digits + "_").encode()


def _spaces_for_others(kept: bytes) -> bytes:
    """Return a table for `bytes.translate` that turns every byte except the kept ones into a space."""
    return bytes(byte if byte in kept else ord(" ") for byte in range(256))


_IDENTIFIERS = _spaces_for_others(_WORD_BYTES)
_NAMES = _spaces_for_others(_WORD_BYTES + b"-")


def identifiers_in(data: bytes) -> list[bytes]:
    """Return the runs of ASCII letters, digits and `_`."""
    return data.translate(_IDENTIFIERS).split()


def names_in(text: str) -> list[str]:
    """Return the runs of ASCII letters, digits, `_` and `-`."""
    return text.encode("ascii", "replace").translate(_NAMES).decode().split()


_BYTES_PER_TOKEN = 4


def estimate_tokens(text: str) -> int:
    """Return a rough number of tokens. Counting UTF-8 bytes allows for scripts that take more tokens than English."""
    return -(-len(text.encode("utf-8", "replace")) // _BYTES_PER_TOKEN)
