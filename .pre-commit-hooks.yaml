# The hooks look at the whole project: a change to any Markdown file can be a change to its rules.
- id: rolegen-lint
  name: rolegen lint
  description: Find the faults that make a gate rot, in specs and in hand-written role files.
  entry: rolegen lint
  language: python
  pass_filenames: false
  always_run: true
- id: rolegen-render-check
  name: rolegen render --check
  description: Fail if the generated role files differ from the spec.
  entry: rolegen render --check
  language: python
  pass_filenames: false
  always_run: true
- id: rolegen-gate
  name: rolegen gate check
  description: Fail if an accepted task, or a changed file that the gate covers, has no fresh pass.
  entry: rolegen gate check
  language: python
  pass_filenames: false
  always_run: true
