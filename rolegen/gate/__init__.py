"""The gate itself: verdicts against tasks, the journal, snapshots and hand-offs."""
