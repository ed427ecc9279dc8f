"""Audit many checkouts at once, in separate processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

from rolegen.audit.checkout import Cell, Checkout, broken

_MAX_PROCESSES = 8
_CRASHED = Cell("fail", "the process that audited it ended without a result", "run `rolegen audit` there")


def audit_all(roots: list[Path], audit: Callable[[Path], Checkout], show: Callable[[str], None]) -> list[Checkout]:
    """Return the row that `audit` gives for each of `roots`, in their order. `show` is told the progress."""
    rows: dict[Path, Checkout] = {}
    show(f"0 of {len(roots)} done")
    for row in _finished(roots, audit):
        rows[row.root] = row
        show(f"{len(rows)} of {len(roots)} done")
    # A process that dies ends its whole pool. Each checkout that is left runs alone, so that only one is lost.
    for root in [root for root in roots if root not in rows]:
        (rows[root],) = list(_finished([root], audit)) or [broken(root, _CRASHED)]
        show(f"{len(rows)} of {len(roots)} done")
    return [rows[root] for root in roots]


def _finished(roots: list[Path], audit: Callable[[Path], Checkout]) -> Iterator[Checkout]:
    """Yield each row when it is ready, until all are or a process dies."""
    pool = ProcessPoolExecutor(
        min(len(roots), os.cpu_count() or 1, _MAX_PROCESSES),
        multiprocessing.get_context("spawn"),  # A fork is not safe while the thread that shows the progress runs.
        initializer=signal.signal,  # Only the main process reacts to Ctrl-C.
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    try:
        with suppress(BrokenProcessPool):
            for future in as_completed([pool.submit(audit, root) for root in roots]):
                yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
