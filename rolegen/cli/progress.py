"""Show on a terminal what a slow command is doing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rolegen.core.terminal import visible

_DELAY_SECONDS = 2.0
_INTERVAL_SECONDS = 0.25
_CLEAR_LINE = "\r\x1b[K"
_MAX_WIDTH = 78


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that names the current step. After two seconds it is shown, until the block ends."""
    steps, started, is_done = [""], time.monotonic(), threading.Event()

    def show() -> None:
        if is_done.wait(_DELAY_SECONDS):
            return
        while not is_done.is_set():
            line = visible(f"{title} ({time.monotonic() - started:.0f} s): {steps[-1]}")
            print(_CLEAR_LINE + line[:_MAX_WIDTH], end="", file=sys.stderr, flush=True)
            is_done.wait(_INTERVAL_SECONDS)
        print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield steps.append
    finally:
        is_done.set()
        if thread.is_alive():
            thread.join()
