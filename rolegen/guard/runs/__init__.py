"""Check what an agent did, once it has stopped.

A run is one role's work, from its start to its stop. `state` saves a snapshot when it starts. At its end, `stop` uses
`run` to find what the role changed, and `verdict_check` to validate its verdicts and write their receipts.
`turn` checks the main agent instead of a role.
"""
