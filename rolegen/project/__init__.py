"""One project as every command sees it: its root, roles, guidelines and history."""
