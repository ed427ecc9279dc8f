"""The language server. Only `server` and `messages` need pygls."""
