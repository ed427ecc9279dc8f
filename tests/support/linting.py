"""What the tests of lint share."""

SCOUT = ".claude/agents/scout.md"
