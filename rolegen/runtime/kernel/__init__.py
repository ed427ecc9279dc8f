"""What the guard knows apart from any client: globs, git, zones and records."""
