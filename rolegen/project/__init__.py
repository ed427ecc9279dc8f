"""Find and read a project: its root, role files, guidelines, manifests and git history."""
