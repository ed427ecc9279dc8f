"""The linter: find role files, judge them, report."""
