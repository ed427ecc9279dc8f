"""`rolegen audit`: check that each verifier can be called, that it is called, and that work gets its verdicts."""
