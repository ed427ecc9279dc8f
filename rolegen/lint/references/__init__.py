"""Find the references in roles that do not resolve.

`pipeline` decides which of them are reported, and how severely. Each other module resolves one kind of reference.
"""
