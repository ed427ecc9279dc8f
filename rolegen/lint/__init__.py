"""The linter: it runs the rules on a project's roles and reports the findings."""
