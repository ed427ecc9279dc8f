"""Recognise a file that a newer release of rolegen wrote."""

import re

from rolegen import __version__
from rolegen.core.findings import Place, Refusal, refusal


def is_newer(release: str) -> bool:
    """Return whether a version number such as `0.3.0` is higher than this program's."""
    return _numbers(release) > _numbers(__version__)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)]


def newer_release(place: Place, evidence: str) -> Refusal:
    """Return the error for a file from a newer release. `evidence` is its release or format version."""
    message = f"a newer release of rolegen wrote this file ({evidence}); this is {__version__}"
    return refusal(message, "upgrade rolegen", place)


def check_format(path: str, found: object, current: int) -> None:
    """Raise `Refusal` if a stored file's format version is higher than the one that this release writes."""
    if isinstance(found, int) and found > current:
        raise newer_release(Place(path), f"format version {found}")
