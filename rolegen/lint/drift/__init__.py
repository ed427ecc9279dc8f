"""Compare prompts with the guidelines that they were copied from.

A *point* is one list item, table row or command, and a *checklist* is a list of points in a guideline file.
*Drift* is a difference between a guideline and a prompt's copy of it.

- `align` and `copies` find the checklists that a prompt has copied, and pair up their points.
- `difference` says how two paired points differ, and `facts` whether that is a changed fact or only a rewording.
- `guideline_history` and `renamed` use git to find copies of guidelines that have since changed.
"""
