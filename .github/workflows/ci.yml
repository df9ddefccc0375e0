name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # The version is fixed, because crates/wgfft-api-listing reads this version's rustdoc JSON.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: scripts/lint

  test:
    name: ${{ matrix.backend }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        include:
          # scripts/test installs lavapipe.
          - { os: ubuntu-latest, backend: vulkan }
          # The runner has no GPU, so DX12 uses its software adapter, WARP.
          - { os: windows-latest, backend: dx12 }
          - { os: macos-latest, backend: metal }
    env:
      CARGO_TERM_COLOR: always
      WGPU_BACKEND: ${{ matrix.backend }}
      WGPU_VALIDATION: "1"
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update && rustup default stable
      - uses: Swatinem/rust-cache@v2
        with:
          cache-on-failure: true
      - run: source scripts/setup.sh && sample_by_commit && scripts/test --locked --no-fail-fast
      # The Python scripts expect the layout of a Unix virtual environment.
      - if: runner.os != 'Windows'
        run: scripts/test-python
      - if: runner.os == 'Linux'
        run: scripts/test-c && scripts/test-c all_recorded_calls_match && scripts/test-mpi
