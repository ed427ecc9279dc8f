# Each hook checks the whole project, because any Markdown file may contain guidelines that a role depends on.
- id: rolegen-lint
  name: rolegen lint
  description: Find mistakes in hand-written role files and in rolegen.yaml.
  entry: rolegen lint
  language: python
  pass_filenames: false
  always_run: true
- id: rolegen-render-check
  name: rolegen render --check
  description: Fail if the generated role files are out of date with rolegen.yaml.
  entry: rolegen render --check
  language: python
  pass_filenames: false
  always_run: true
- id: rolegen-gate
  name: rolegen gate check
  description: Fail if a changed file in `gate.covers`, or an accepted task, has no up-to-date passing verdict.
  entry: rolegen gate check --staged
  language: python
  pass_filenames: false
  always_run: true
