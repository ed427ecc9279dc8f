"""Cache the results of pure functions, in an object that the caller owns and can drop."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Cache:
    """The results of the `@cached` functions that were called while this cache was active.

    A command uses one cache for its whole run. A long-running process can keep one between runs, since a result
    depends only on the function's arguments, and frees the memory by starting a new one. A new cache takes
    over a result from the `earlier` ones when it is asked for, so the results that are no longer used can be dropped.
    """

    def __init__(self, *earlier: "Cache") -> None:
        self.results: defaultdict[object, dict[Hashable, Any]] = defaultdict(dict)
        self.earlier = earlier

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make `@cached` functions use this cache inside the `with` block."""
        token = _ACTIVE.set(self)
        try:
            yield
        finally:
            _ACTIVE.reset(token)


_ACTIVE: ContextVar[Cache | None] = ContextVar("cache", default=None)


def cached(function: Callable[[*Arguments], Result]) -> Callable[[*Arguments], Result]:
    """Keep a function's results in the active cache. With no active cache, nothing is kept."""

    @wraps(function)
    def wrapper(*arguments: *Arguments) -> Result:
        cache = _ACTIVE.get()
        if cache is None:
            return function(*arguments)
        results: dict[Hashable, Result] = cache.results[function]
        if arguments not in results:
            for earlier in cache.earlier:
                if arguments in earlier.results[function]:
                    results[arguments] = earlier.results[function][arguments]
                    break
            else:
                results[arguments] = function(*arguments)
        return results[arguments]

    return wrapper
