name: gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: OWNER/rolegen@REF # the repository that you take rolegen from, and a commit of it
        with:
          args: gate check --format github --since ${{ github.event.pull_request.base.sha }}
