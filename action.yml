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
  reviews:
    description: >-
      With `true`, fetch the pull request's reviews for `gate.approvals`, and hand them to `rolegen gate check` in this
      and later steps. It needs the permission `pull-requests: read`.
    default: "false"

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
    - name: Fetch the reviews
      if: inputs.reviews == 'true'
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        QUEUE_REF: ${{ github.event.merge_group.head_ref }}
      run: |
        [[ $QUEUE_REF =~ /pr-([0-9]+)-[0-9a-f]+$ ]] && NUMBER=${BASH_REMATCH[1]}
        [ -n "$NUMBER" ] || exit 0
        pull="repos/$GITHUB_REPOSITORY/pulls/$NUMBER"
        # Anyone can review a pull request in a public repository, so only the team's reviews count.
        team='select(.author_association | IN("OWNER", "MEMBER", "COLLABORATOR"))'
        if author=$(gh api "$pull" --jq .user.login) &&
          gh api --paginate "$pull/reviews" --jq ".[] | $team"' | "\(.user.login) \(.state) \(.commit_id)"' > "$RUNNER_TEMP/reviews"
        then
          printf 'ROLEGEN_AUTHOR=%s\nROLEGEN_REVIEWS=%s\n' "$author" "$RUNNER_TEMP/reviews" >> "$GITHUB_ENV"
        else
          echo "::warning::The reviews could not be fetched, so no approval counts."
        fi
    - name: Run rolegen
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -r -d '' -a words <<< "${ARGS//$'\r'/}" || true # reading to the end of the text returns 1
        rolegen "${words[@]}"
