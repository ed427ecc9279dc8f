"""The parts of the guard that do not depend on a client: globs, git, zones, verdicts, receipts and the journal."""
