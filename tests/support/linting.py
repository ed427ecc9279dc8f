"""Constants that the tests of lint share."""

# The file that `project.role()` writes by default.
SCOUT = ".claude/agents/scout.md"
