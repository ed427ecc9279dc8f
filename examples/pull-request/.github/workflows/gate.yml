name: gate
on:
  pull_request:
  pull_request_review: # only `gate.approvals` needs this
  merge_group:
permissions:
  contents: read
  pull-requests: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: OWNER/rolegen@REF # the repository and the commit that you take rolegen from
        with:
          args: render --check
          reviews: true
      # For a pull request, GitHub checks out its merge into the target branch. The first parent is that branch.
      - run: rolegen gate check --since "${queue_base:-HEAD^1}" --format github
        env:
          queue_base: ${{ github.event.merge_group.base_sha }}
