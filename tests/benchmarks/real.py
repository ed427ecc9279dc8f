"""Time `lint`, `lint --since` and skillsaw on real repositories, in one run. CONTRIBUTING.md says how to run it."""

import argparse
import statistics
from functools import partial
from pathlib import Path

from measure import ROLEGEN, medians, once, stay_offline


def spread(values):
    return f"median {statistics.median(values):.2f}, from {min(values):.2f} to {max(values):.2f}"


def main():
    stay_offline()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skillsaw", type=Path, help="the path of the skillsaw command")
    parser.add_argument("checkouts", type=Path, nargs="+", help="repositories, each with its history")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    commands = {
        "rolegen": [ROLEGEN, "lint"],
        "skillsaw": [str(options.skillsaw.resolve()), "lint", "."],
        "since": [ROLEGEN, "lint", "--since", "HEAD~5"],
    }
    times, ratios, since_ratios = [], [], []
    for root in options.checkouts:
        jobs = {name: partial(once, [*command, "--format", "json"], root, []) for name, command in commands.items()}
        ours, theirs, since = medians(jobs, options.runs).values()
        assert max(ours.code, since.code) < 2, f"lint could not run in {root}"
        times.append(ours.seconds)
        ratios.append(theirs.seconds / ours.seconds)
        since_ratios.append(since.seconds / ours.seconds)
        own = f"{root.name[:40]:41}{ours.seconds:6.2f} s{ours.megabytes:5.0f} MB"
        print(f"{own}  skillsaw{ratios[-1]:6.2f}x  --since{since_ratios[-1]:6.2f}x")
    print(f"lint, in seconds: {spread(times)}")
    print(f"skillsaw's time over lint's: {spread(ratios)}, below 1 in {sum(ratio < 1 for ratio in ratios)}")
    print(f"--since over a plain run: {spread(since_ratios)}")


if __name__ == "__main__":
    main()
