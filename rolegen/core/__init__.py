"""Text, YAML, Markdown and file handling that knows nothing of roles."""
