"""The hash that markers, baselines and records use."""


def sha256(data: bytes) -> str:
    """Return the digest in hexadecimal."""
    import hashlib  # It loads OpenSSL, which `lint` seldom needs.

    return hashlib.sha256(data).hexdigest()
