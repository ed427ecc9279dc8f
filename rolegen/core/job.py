"""Wait for git in a thread, while Python does something else."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Job(Generic[Result]):
    """A call whose result is kept. It is made in the background after `start`, or else when its result is needed.

    The call must change nothing that another thread reads. Unlike a `ThreadPoolExecutor`, a job does not keep the
    program from ending when its result is no longer needed.
    """

    def __init__(self, call: Callable[[], Result]) -> None:
        self._call = call
        self._results: list[Result] = []
        self._thread: threading.Thread | None = None

    def start(self) -> "Job[Result]":
        if not self.is_started:
            self._thread = threading.Thread(target=self._try, daemon=True)
            self._thread.start()
        return self

    def _try(self) -> None:
        with suppress(Exception):  # `result` then makes the call again, so that its caller gets the error.
            self._results.append(self._call())

    @property
    def is_started(self) -> bool:
        return bool(self._thread or self._results)

    @property
    def is_done(self) -> bool:
        return bool(self._results)

    def result(self) -> Result:
        if self._thread:
            self._thread.join()
        if not self._results:
            self._results.append(self._call())
        return self._results[0]
