"""Samples for the tests of rules."""

WHEN = "Use when a build fails."
