# Looks at each new or edited issue. It is a dry run until you add --apply to the last step.
name: faultatlas label

on:
  issues:
    types: [opened, edited, reopened]

permissions:
  contents: read
  issues: write

# Two jobs on one issue could each write the comment.
concurrency: faultatlas-issue-${{ github.event.issue.number }}

jobs:
  label:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      FAULTATLAS_HOME: ${{ github.workspace }}/workspace
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FAULTATLAS_REPOSITORY }}
          ref: ${{ vars.FAULTATLAS_REF }}
          path: faultatlas
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install uv && uv pip install --system --constraint faultatlas/requirements.lock ./faultatlas
      # The latest that faultatlas-classes.yml saved. A job that a stranger can start saves nothing.
      - uses: actions/cache/restore@v4
        with:
          path: workspace
          key: faultatlas-latest
          restore-keys: faultatlas-
      # The issue's text is read from GitHub. Never put it into this command.
      - run: faultatlas bot event
        env:
          GITHUB_TOKEN: ${{ github.token }}
