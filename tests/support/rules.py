"""Samples and helpers for the tests of lint rules."""

# A description that says when to call the role, and does not make it a verifier.
WHEN = "Use when a build fails."


def reported(project, rule):
    """Run one rule, and return each finding as (path, line, severity, message)."""
    return [(found["path"], found["line"], found["severity"], found["message"]) for found in project.findings(rule)]
