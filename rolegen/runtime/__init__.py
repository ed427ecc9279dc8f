"""The guard. Render bundles it into one file in the project: standard library only, Python 3.9 or later."""
