name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  wheel:
    name: ${{ matrix.target }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64, is_native: true }
          - { os: ubuntu-24.04-arm, target: aarch64, is_native: true }
          - { os: macos-latest, target: aarch64, is_native: true }
          - { os: macos-latest, target: x86_64, is_native: false }
          # Without DXC, DX12 takes seconds to compile each kernel.
          - { os: windows-latest, target: x64, is_native: true, features: --features wgfft/static-dxc }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --manifest-path crates/wgfft-python/Cargo.toml --out dist ${{ matrix.features }}
      - name: Transform with the wheel
        if: matrix.is_native
        run: |
          source scripts/setup.sh && ensure_driver
          python -m pip install dist/*.whl
          python -c 'import numpy, wgfft; assert wgfft.rfft(numpy.ones(8, "float32"))[0] == 8'
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}-${{ matrix.target }}
          path: dist

  sdist:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --manifest-path crates/wgfft-python/Cargo.toml --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist
