"""The write-zone guard. It is copied into projects: standard library only, Python 3.9 or later."""
