"""Check what an agent did. A run is one role's work from its start to its stop, and a turn is the main agent's."""
