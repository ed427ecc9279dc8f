"""`rolegen factcheck`: have the user's own coding agent compare roles with the repository, and check its reply."""
