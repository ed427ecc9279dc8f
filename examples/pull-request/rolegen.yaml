# yaml-language-server: $schema=.rolegen/local/schema.json
# The roles of this project. Edit them here, then run `rolegen render`.
version: 1
targets: [claude, cursor, codex]
enforce: true # install the guard that holds each role to its `write`
delegation: [AGENTS.md, CLAUDE.md]

gate:
  covers: ["src/**", "!**/*.{md,rst,adoc}"]
  exempt: ["dependabot[bot]", "renovate[bot]", "pre-commit-ci[bot]"] # commits by these authors need no verdict
  on_stop: true # send the agent back once if it stops before the verifier has passed its changes

roles:
  verifier:
    kind: verifier
    description: Use when work is claimed done, before you finish or open a pull request.
    write: docs/review-*.md
    prompt: |
      Check whether the change is correct. You are given the user's request, the base and the changed files.
      Read each file's diff against the base. Do not rely on what the caller says about the work. Confirm that:

      - The change does what was asked, and nothing else.
      - The checks pass when you run them yourself.
      - Everything that it adds is tested, and everything that it makes obsolete is removed.
