"""Text, YAML, JSON and file handling. Nothing here is specific to roles or clients."""
