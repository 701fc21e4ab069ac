name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    # The snapshots hold the messages of this image's g++.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$PWD"
      # The image has no Node, and Debian's is too old for the browser tests.
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      # .ci/run gets newer compilers with it, and installs the rest with apt.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: .ci/run
  students-machines:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup default 1.95.0
      - run: cargo run --locked --bin grader -- check dice docs/example-class/student-a
