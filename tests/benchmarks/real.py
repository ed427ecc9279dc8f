"""`lint` beside skillsaw on real repositories, in one run. CONTRIBUTING.md says how to run it."""

import argparse
import statistics
from functools import partial
from pathlib import Path

from measure import ROLEGEN, medians, once, stay_offline


def main():
    stay_offline()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skillsaw", type=Path, help="the path of the skillsaw command")
    parser.add_argument("checkouts", type=Path, nargs="+", help="repositories, each with its history")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    times, ratios = [], []
    for root in options.checkouts:
        commands = {"rolegen": [ROLEGEN, "lint"], "skillsaw": [str(options.skillsaw.resolve()), "lint", "."]}
        jobs = {name: partial(once, [*command, "--format", "json"], root, []) for name, command in commands.items()}
        ours, theirs = medians(jobs, options.runs).values()
        times.append(ours.seconds)
        ratios.append(theirs.seconds / ours.seconds)
        print(
            f"{root.name[:40]:41}{ours.seconds:6.2f} s{ours.megabytes:5.0f} MB{theirs.seconds:7.2f} s{ratios[-1]:6.2f}x"
        )
    print(f"lint: median {statistics.median(times):.2f} s, at most {max(times):.2f} s")
    spread = f"from {min(ratios):.2f} to {max(ratios):.2f}, below 1 in {sum(ratio < 1 for ratio in ratios)}"
    print(f"skillsaw's time over lint's: median {statistics.median(ratios):.2f}, {spread}")


if __name__ == "__main__":
    main()
