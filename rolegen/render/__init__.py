"""Turn a spec into role files, a delegation block and the guard."""
