# Settings and words that several roles share are said once.
version: 1
delegation: [AGENTS.md, CLAUDE.md]

defaults:
  claude: { maxTurns: 40 }
  prompt: { file: prompts/common.md }

roles:
  backend:
    description: Use when a task in the service is ready to be built.
    write: service/**
    prompt:
      - Build what the task asks for, with its tests.
      - inherit: prompt

  frontend:
    extends: backend
    description: Use when a task in the web client is ready to be built.
    write: web/**

  verifier:
    kind: verifier
    description: Use when work is claimed done, before the task is closed.
    write: docs/review-*.md
    prompt:
      - Find out whether the claim is true. Run the checks yourself.
      - inherit: prompt
