# Copy to .github/workflows/. A pull request's code runs on your GPU machine, so in a public
# repository require approval for workflows from forks.
name: Performance gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    # One runner for each GPU: a second job on the card would disturb the times.
    runs-on: [self-hosted, linux]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - name: Compare with the target branch
        # The checkout is the pull request merged into the target's tip, which is its first parent.
        run: examples/ci/gate.sh HEAD^1
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('reprise-gate/summary.md') != '' }}
        run: cat reprise-gate/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reprise-gate
          path: reprise-gate
