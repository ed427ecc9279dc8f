"""The guard: the hook script that enforces zones and writes receipts.

`render` bundles this package into one file in the project. It uses only the standard library of Python 3.9.
"""
