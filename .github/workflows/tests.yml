# The tests that need no editor and no agent, on all three systems. `.ci/run` has the rest.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  LINUX_ONLY: >-
    --ignore tests/resident
    --ignore tests/faults/test_disks.py --ignore tests/faults/test_limits.py

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - name: Check files out with the line ends that they have
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # some tests take a released plugin from the history
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        run: |
          python -m venv .venv
          echo "$GITHUB_WORKSPACE/.venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}" >> "$GITHUB_PATH"
      - run: python -m pip install --constraint constraints.txt --editable ".[test]"
      - run: house demo
      - name: Put GNU's tools first, since the tests' shell commands use them
        if: runner.os == 'macOS'
        run: |
          brew install coreutils gnu-sed
          echo "$(brew --prefix coreutils)/libexec/gnubin" >> "$GITHUB_PATH"
          echo "$(brew --prefix gnu-sed)/libexec/gnubin" >> "$GITHUB_PATH"
      - name: Test
        run: >-
          python -X utf8 -m pytest -n auto -m "not editor and not agent and not install"
          ${{ runner.os == 'Windows' && '-p tests.platform.on_windows' || '' }}
          ${{ runner.os == 'macOS' && env.LINUX_ONLY || '' }}
