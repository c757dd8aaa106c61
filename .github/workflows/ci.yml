name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call: # A release runs these tests on its own commit.
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # A test runs the released version.
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: make test PYTHON=python PYTEST_FLAGS=--slow
      - id: memguard
        uses: ./ # zizmor: ignore[self-repository] actionlint does not know `$/`
        with:
          comment: never
      - run: test "$ERRORS" = 0
        env:
          ERRORS: ${{ steps.memguard.outputs.errors }}

  # act, Gitea and the agent's client run in a network namespace, which takes root.
  end-to-end:
    runs-on: ubuntu-24.04 # Later images have no conda.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # A test runs the released version.
      - run: |
          "$CONDA/bin/conda" create --yes --quiet --prefix "$RUNNER_TEMP/mamba" \
            --override-channels --channel conda-forge micromamba
          sudo env "PATH=$PATH:$RUNNER_TEMP/mamba/bin" bash .ci/run
