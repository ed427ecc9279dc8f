"""Find things that a role names and the repository no longer has. There is one module for each kind of thing."""
