"""What `factcheck` stores, and how it is checked offline.

A *claim* is a statement in a role that a model found to be wrong, with the evidence that it gave.
"""
