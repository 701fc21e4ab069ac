# Builds a wheel and an archive for each system, and keeps them with the run. It publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, name: linux-x86_64 }
          - { runner: ubuntu-24.04-arm, name: linux-arm64 }
          - { runner: macos-latest, name: macos-arm64 }
          - { runner: macos-15-intel, name: macos-x86_64 }
          - { runner: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: rustup default 1.95.0
      - run: pip install maturin && maturin build --release --out dist
      - name: Grade with the wheel
        run: pip install dist/*.whl && grader check dice docs/example-class/student-a
      - name: Pack the same binaries
        run: |
          python -m zipfile -e dist/*.whl unpacked
          mkdir fairdice
          cp unpacked/*.data/scripts/* LICENSE README.md fairdice
          chmod +x fairdice/grader* fairdice/reference*
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c dist/fairdice-${{ matrix.name }}.zip fairdice
          else
            tar -czf dist/fairdice-${{ matrix.name }}.tar.gz fairdice
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: dist
