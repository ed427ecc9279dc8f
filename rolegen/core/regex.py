"""Regular expressions that are compiled on first use. Compiling all of them would take a tenth of a command's time."""

import re
from typing import cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        member = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, member)  # From now on, a call goes straight to the compiled pattern.
        return member


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return what stands in for `re.compile(pattern, flags)`. Call its methods; `re`'s functions do not take it."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))
