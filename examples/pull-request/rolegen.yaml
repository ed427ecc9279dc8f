# yaml-language-server: $schema=.rolegen/schema.json
# The roles of this project. Edit them here, then run `rolegen render`.
version: 1
targets: [claude, cursor, codex]
enforce: true # install the guard that holds each role to its `write`
delegation: [AGENTS.md, CLAUDE.md]

gate:
  covers: ["src/**"]
  on_stop: true # send the agent back once if it stops before the verifier has passed its changes

roles:
  verifier:
    kind: verifier
    description: Use when work is claimed done, before you finish or open a pull request.
    write: docs/review-*.md
    prompt: |
      Find out whether the change is right. Open the paths that you are handed, look at their diff, and
      take nothing from the caller's account of them.

      - The change does what was asked, and nothing beside it.
      - The checks pass when you run them yourself.
      - What it adds is tested, and what it outdates is gone.
