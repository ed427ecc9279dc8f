"""The role spec: its model, its shape, and loading it with positions."""
