# Keeps the classes in the Actions cache, where faultatlas-label.yml finds them.
name: faultatlas classes

on:
  schedule:
    - cron: "17 */6 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: read
  pull-requests: read

concurrency: faultatlas-classes

jobs:
  classes:
    runs-on: ubuntu-latest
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
      - uses: actions/cache/restore@v4
        with:
          path: workspace
          key: faultatlas-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: faultatlas-
      - id: sync
        run: faultatlas sync "$GITHUB_REPOSITORY"
        env:
          GITHUB_TOKEN: ${{ github.token }}
      # A sync that ran out of quota is kept too, and the next run goes on from it.
      - if: ${{ !cancelled() && steps.sync.outcome != 'skipped' }}
        run: faultatlas classify
      - if: ${{ !cancelled() && steps.sync.outcome != 'skipped' }}
        uses: actions/cache/save@v4
        with:
          path: workspace
          key: faultatlas-${{ github.run_id }}-${{ github.run_attempt }}
