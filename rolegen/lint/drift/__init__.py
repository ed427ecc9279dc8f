"""Compare what a prompt says with the guidelines that it was copied from."""
