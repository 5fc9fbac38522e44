name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The executable needs a C library as new as its builder's, so Linux is an older release.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Check, test and build
        if: runner.os == 'Linux'
        run: bash .ci/run

      - name: Test and build
        if: runner.os != 'Linux'
        shell: bash
        run: |
          python -m pip install uv
          uv run --locked pytest -n 2 --ignore tests/packaged
          uv run --locked python -m resources.packaging.build
          uv run --locked pytest -rs tests/packaged

      - uses: actions/upload-artifact@v5
        with:
          name: descent-lab-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
