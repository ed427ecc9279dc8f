"""`rolegen verify`: check artifacts (finished tasks, plans or reports) in three layers.

1. The floor: checks that need no model.
2. The peer: a review by another model, which is asked to find faults.
3. The panel: reviews by three read-only roles.
"""
