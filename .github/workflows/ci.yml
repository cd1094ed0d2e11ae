name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "*"  # the install check clones the checkout
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: benchmarks
          path: .benchmarks/results.json
          include-hidden-files: true
