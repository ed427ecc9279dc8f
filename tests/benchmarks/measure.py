"""Time whole processes, offline, with an empty environment and a scratch home. Linux only."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROLEGEN = str(Path(sys.executable).with_name("rolegen"))
OFFLINE = str(Path(__file__).resolve().parents[2] / ".ci/offline")


class Sample(NamedTuple):
    seconds: float
    megabytes: float
    code: int
    cpu: float = 0
    """The seconds of processor time, with those of its children."""


def stay_offline():
    """Start this script again in a namespace with loopback alone."""
    if not os.environ.get("ROLEGEN_BENCH_OFFLINE"):
        os.execve(OFFLINE, [OFFLINE, sys.executable, *sys.argv], os.environ | {"ROLEGEN_BENCH_OFFLINE": "1"})


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def once(command, cwd, path=(), stdin=b"", **env):
    home = Path(cwd).parent / "home"
    home.mkdir(exist_ok=True)
    env |= {"PATH": os.pathsep.join([*map(str, path), os.path.dirname(sys.executable), os.defpath])}
    env |= {"HOME": str(home), "LANG": "C.UTF-8"}
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    process.stdin.write(stdin)
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Sample(
        time.perf_counter() - start, usage.ru_maxrss / 1024, process.returncode, usage.ru_utime + usage.ru_stime
    )


def medians(jobs, runs):
    """Each job's median time and peak memory. The jobs take turns, after one warm-up each, so noise hits all alike."""
    samples = {name: [] for name in jobs}
    for _ in range(runs + 1):
        for name, job in jobs.items():
            samples[name].append(job())
    return {
        name: Sample(
            statistics.median(s.seconds for s in taken[1:]),
            max(s.megabytes for s in taken),
            taken[-1].code,
            statistics.median(s.cpu for s in taken[1:]),
        )
        for name, taken in samples.items()
    }
