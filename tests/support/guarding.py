"""A guarded project's spec, and a verdict for it."""

from support.samples import GATE

SPEC = GATE + "  free:\n    description: Use when stuck.\n    write: anywhere\n    prompt: Go.\nenforce: true\n"

VERDICT = "docs/review-task-a.md"

PASS = "verdict: PASS\nchecked: src/a.py\n"
