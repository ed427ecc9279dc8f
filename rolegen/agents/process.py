"""Run a program with a timeout, and kill its child processes when it ends."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from rolegen.clients.config import table
from rolegen.clients.driver import json_objects
from rolegen.core.findings import clip
from rolegen.core.source import text_of

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_PARALLEL_JOBS = 4
_MAX_REASON_LENGTH = 300
_POLL_SECONDS = 0.1
_COULD_NOT_START = 127  # The exit code that a shell gives for a command that is not found.

_running: set["subprocess.Popen[bytes]"] = set()
# Set when `in_parallel` is interrupted, so that a process that starts afterwards is killed at once.
_stopping = threading.Event()


class Finished(NamedTuple):
    """The result of running a program."""

    code: int | None
    """The exit code, or None if the program timed out."""
    out: str
    err: str

    @property
    def failure_reason(self) -> str:
        """A phrase for the user: that the program timed out, or its exit code and the reason that it gave."""
        if self.code is None:
            return "it timed out"
        reasons = _error_events(self.out)[-1:] or [_last_message(self.out), _last_message(self.err)]
        return ": ".join([f"it exited with {self.code}", *(clip(text, _MAX_REASON_LENGTH) for text in reasons if text)])


def _error_events(output: str) -> list[str]:
    """Return the message of each error in a client's stream of JSON events."""
    errors = [event for event in json_objects(output) if event.get("is_error") or "error" in str(event.get("type"))]
    details = [table(table(event, "error") or event, "data") or event for event in errors]
    return [str(each.get("message") or each.get("result") or each.get("errors") or each) for each in details]


def _last_message(output: str) -> str:
    """Return the last line without its colours, or an error shortly before it, as in a message of several lines."""
    lines = re.sub(r"\x1b\[[\d;]*m", "", output).strip().split("\n")[-8:]
    return next((line for line in reversed(lines) if line.lower().startswith("error")), lines[-1])


def locate(name: str) -> str | None:
    """Return the absolute path of a program on PATH, so that it can be run from any folder."""
    found = shutil.which(name)
    return os.path.abspath(found) if found else None


def _descendants(pid: int) -> list[int]:
    """Return the ids of a process's children, their children, and so on. Outside Linux the list is empty."""
    children: list[int] = []
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children += map(int, listing.read_text().split())
    descendants: list[int] = []
    for child in children:
        descendants += [child, *_descendants(child)]
    return descendants


def _kill_tree(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process, its process group and its descendants.

    Killing the group is not enough, because hooks and sandboxes start process groups of their own.
    """
    if not hasattr(os, "killpg"):
        process.kill()
        return
    descendants = _descendants(process.pid) if process.returncode is None else []
    for pid in descendants:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)
    with contextlib.suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)


def _wait(process: "subprocess.Popen[bytes]", timeout: float, is_over: Callable[[], object] | None) -> int | None:
    """Return the exit code, 0 once `is_over` returns true, or None after the timeout."""
    deadline = time.monotonic() + timeout
    while True:
        remaining = max(deadline - time.monotonic(), 0)
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(min(remaining, _POLL_SECONDS) if is_over else remaining)
        if is_over and is_over():
            return 0
        if time.monotonic() >= deadline:
            return None


def run(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str] | None,
    timeout: float,
    stdin: str = "",
    until: Callable[[str], object] | None = None,
) -> Finished:
    """Run a command until it exits or times out. With `env` None, it inherits the environment.

    If `until` returns true for the output so far, the command is stopped, and its exit code is given as 0.

    Input and output use temporary files. With pipes, a child process that kept one open would block this function.
    """
    with (
        tempfile.TemporaryDirectory(prefix="rolegen-run-", ignore_cleanup_errors=True) as folder,
        open(Path(folder, "in"), "w+b") as source,
        open(Path(folder, "out"), "w+b") as out,
        open(Path(folder, "err"), "w+b") as err,
    ):
        source.write(stdin.encode("utf-8", "replace"))
        source.seek(0)
        try:
            process = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=source, stdout=out, stderr=err, start_new_session=True
            )
        except OSError as error:
            return Finished(_COULD_NOT_START, "", f"{command[0]}: {error.strerror}")
        _running.add(process)
        code = None
        try:
            is_over = (lambda: until(text_of(Path(out.name).read_bytes()))) if until else None
            code = _wait(process, 0 if _stopping.is_set() else timeout, is_over)
        finally:
            _kill_tree(process)
            process.wait()
            _running.discard(process)
        out.seek(0)
        err.seek(0)
        return Finished(code, text_of(out.read()), text_of(err.read()))


def in_parallel(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Call `job` on each item in a thread pool, and return the results in order.

    Ctrl-C, SIGTERM or an exception from a job kills every process that the jobs started with `run`.
    """
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ThreadPoolExecutor(max_workers=_MAX_PARALLEL_JOBS) as pool:
            try:
                return list(pool.map(job, items))
            except BaseException:
                _stopping.set()
                for process in list(_running):
                    _kill_tree(process)
                raise
    finally:
        _stopping.clear()
        signal.signal(signal.SIGTERM, previous_handler)
