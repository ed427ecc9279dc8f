name: rolegen
description: Lint and audit the subagent roles of coding agents such as Claude Code, Cursor and Codex.
branding:
  icon: check-circle
  color: green

inputs:
  args:
    description: The arguments for rolegen, separated by spaces or line breaks. Later steps can run `rolegen` themselves.
    default: lint --format github
  working-directory:
    description: The folder to run rolegen in.
    default: .

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v7
      id: python
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install rolegen
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/rolegen"
        bin="$RUNNER_TEMP/rolegen/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/rolegen/Scripts"
        "$bin/python" -m pip install --quiet -c "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
        # Only rolegen goes on PATH, so the job keeps its own python.
        mkdir -p "$RUNNER_TEMP/rolegen-bin"
        cp "$bin"/rolegen* "$RUNNER_TEMP/rolegen-bin/"
        echo "$RUNNER_TEMP/rolegen-bin" >> "$GITHUB_PATH"
    - name: Run rolegen
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a words <<< "${ARGS//$'\r'/}" || true # reading to the end of the text returns 1
        rolegen "${words[@]}"
