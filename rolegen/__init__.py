"""Render, lint and audit subagent roles. The command line is the public interface; these modules are not."""

__version__ = "0.6.0"
