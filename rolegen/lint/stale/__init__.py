"""Things that a role names and the repository no longer has: one module for each kind of thing."""
