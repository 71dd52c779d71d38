# The tests, and the shaders on software Vulkan. No runner needs a GPU or a display.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: ci/test

  other-systems:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: ci/other-systems

  # That job checks from Linux. Here each system's own compilers build it.
  build:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - run: cargo check --locked --workspace --all-targets
      - run: cargo run --locked -- opt shaders/blur.comp -o blur.spv --strict

  # The job to copy into a project with shaders of its own.
  shaders:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y libvulkan1 mesa-vulkan-drivers spirv-tools
      - run: cargo install --locked --path cli
      - run: >
          spvhone compare shaders --strict --shard ${{ matrix.shard }}/${{ strategy.job-total }} --fail-if-slower 10
          --junit reports/junit.xml --html reports/index.html --json=reports/results.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shaders-${{ matrix.shard }}
          path: reports
