"""Find drift: what a role still says after the guidelines have changed. There are two ways to find it.

- `copies` finds a copied list or line that differs from its guideline, and `difference` says how it differs.
- `replaced` finds a word, name, number or command that a commit replaced in the guidelines.

Both get the earlier versions of the guidelines from `changes`.
"""
