"""Print an outcome: one module a format."""
