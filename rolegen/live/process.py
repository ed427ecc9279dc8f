"""Run a client to its end, and leave none of its children behind."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from rolegen.core.source import text_of

Item = TypeVar("Item")
Result = TypeVar("Result")

_running: set["subprocess.Popen[bytes]"] = set()
_stopping = threading.Event()


class Finished(NamedTuple):
    """`code` is None after a time-out."""

    code: int | None
    out: str
    err: str

    @property
    def trouble(self) -> str:
        if self.code is None:
            return "it timed out"
        last = (self.err.strip() or self.out.strip()).rpartition("\n")[2]
        return f"it exited with {self.code}" + (f": {last[:200]}" if last else "")


def locate(name: str) -> str | None:
    """A program on PATH, by a path that still holds when it is run from another folder."""
    found = shutil.which(name)
    return os.path.abspath(found) if found else None


def _descendants(pid: int) -> list[int]:
    """Hooks and sandboxes start process groups of their own. Linux can name them; elsewhere this is empty."""
    children: list[int] = []
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children += map(int, listing.read_text().split())
    return [member for child in children for member in (child, *_descendants(child))]


def _end(process: "subprocess.Popen[bytes]") -> None:
    if not hasattr(os, "killpg"):
        process.kill()
        return
    descendants = _descendants(process.pid) if process.returncode is None else []
    for pid in descendants:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


def run(command: Sequence[str], cwd: Path, env: Mapping[str, str] | None, timeout: float, stdin: str = "") -> Finished:
    """Output goes through files, so that a child that keeps them open cannot hold us up."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode("utf-8", "replace"))
        given.seek(0)
        try:
            process = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=given, stdout=out, stderr=err, start_new_session=True
            )
        except OSError as error:
            return Finished(127, "", f"{command[0]}: {error.strerror}")
        _running.add(process)
        code = None
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                code = process.wait(0 if _stopping.is_set() else timeout)
        finally:
            _end(process)
            process.wait()
            _running.discard(process)
        out.seek(0)
        err.seek(0)
        return Finished(code, text_of(out.read()), text_of(err.read()))


def side_by_side(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Run jobs that start processes. Ctrl-C, or a request to terminate, ends them all."""
    _stopping.clear()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ThreadPoolExecutor(max_workers=4) as pool:
            try:
                return list(pool.map(job, items))
            except BaseException:
                _stopping.set()
                for process in list(_running):
                    _end(process)
                raise
    finally:
        signal.signal(signal.SIGTERM, previous)
