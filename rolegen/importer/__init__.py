"""Turn hand-written role files, and hand edits of generated ones, into a spec.

*Twins* are the files of one role for different clients, such as `.claude/agents/a.md` and `.cursor/agents/a.md`.
"""
