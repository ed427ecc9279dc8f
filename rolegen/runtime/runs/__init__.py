"""A role's run: a snapshot when it starts; at its stop, what it changed and what verdict it left."""
