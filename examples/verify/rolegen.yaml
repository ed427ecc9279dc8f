# yaml-language-server: $schema=.rolegen/local/schema.json
# The roles of this project. Edit them here, then run `rolegen render`.
version: 1
targets: [claude, cursor, codex]
enforce: true  # install the guard that holds each role to its `write`
delegation: [AGENTS.md, CLAUDE.md]

# verify:
#   peer_provider: codex  # who reviews in layer 2; by default, a client of another vendor

# `rolegen verify FILE` runs these three side by side, as its third layer.
roles:
  reviewer:
    kind: verifier
    description: Use when a plan or a report is claimed done, to check that it is right and whole.
    write: none
    prompt: |
      Judge whether the artifact is correct and complete. Hold each factual claim to the code that it
      describes, and look for required parts that are missing or that contradict another artifact.

  tester:
    extends: reviewer
    description: Use when a plan or a report is claimed done, to check its evidence.
    prompt: |
      Judge whether the evidence carries the claims. For each acceptance criterion, ask whether its
      command would fail if the criterion did not hold, and whether another person could repeat the result.

  security:
    extends: reviewer
    description: Use when a plan or a report is claimed done, to check that it is safe to act on.
    prompt: |
      Judge whether the artifact is safe to act on. Look for exposed secrets, trusted input, rights wider
      than the job needs, and steps that destroy something with no way back.
