name: CI

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 5 * * 1"  # each Monday, so that a new release of a dependency is noticed

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # the gate takes its baseline from history
      - run: git config --global --add safe.directory "*"  # the install check clones the checkout
      - run: bash .ci/run
        env:
          FASTGEN_BASELINE: ${{ github.event.pull_request.base.sha }}  # empty on a push: benchmarks/baseline.txt
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: gate
          path: .benchmarks/gate.json
          include-hidden-files: true

  weekly:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory "*"
      - run: bash .ci/weekly

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false  # the saved samples must stay as they were written
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install -e ".[test]"
      - run: fastgen warm
      # The docs' examples are run by bash, in a process group, and Windows has neither.
      - run: python -m pytest -q ${{ runner.os == 'Windows' && '-k "not test_the_docs_examples_run"' || '' }}
