"""Verdicts and specs for the tests of the gate."""

from support.samples import GATE

SPEC = GATE + "enforce: true\n"

TASK = "docs/task-a.md"

VERDICT = "docs/review-task-a.md"

PASS = f"verdict: PASS\nchecked: src/a.py, {TASK}\n"

FAIL = "verdict: FAIL\nchecked: src/a.py\nmismatches:\n- dates are not parsed\n"
