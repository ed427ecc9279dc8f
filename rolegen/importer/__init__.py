"""From hand-written role files to a spec."""
