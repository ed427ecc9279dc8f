"""Roles from other repositories: `add` and `update`."""
