name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The latest patch release. go.mod names the oldest Go that works.
  GO_VERSION: 1.26.x
  PYTHON_VERSION: "3.12"

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ env.GO_VERSION }}
      - run: echo "HOST_GOROOT=$(go env GOROOT)" >>"$GITHUB_ENV"
      - uses: pypa/cibuildwheel@v3.2.1
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse/*.whl

  # Cross-compiled with a pinned compiler: DuckDB's archives need UCRT, and GCC 16 cannot link them.
  windows-wheel:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ env.GO_VERSION }}
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: mingw
          create-args: --channel conda-forge gxx_impl_win-64=15.2
      - run: echo "$MAMBA_ROOT_PREFIX/envs/mingw/bin" >>"$GITHUB_PATH"
      - run: python -m pip wheel . --no-deps --wheel-dir wheelhouse
        env:
          GOOS: windows
          GOARCH: amd64
          CC: x86_64-w64-mingw32-gcc
          CXX: x86_64-w64-mingw32-g++
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-windows-2025
          path: wheelhouse/*.whl
      - run: make -C standin SUFFIX=dll CXX=x86_64-w64-mingw32-g++
      - uses: actions/upload-artifact@v4
        with:
          name: standin-windows
          path: build/standin/*.dll

  # The tests import the installed wheel. The checkout gives them the manual, the notebook and the stand-in's source.
  test:
    needs: [wheels, windows-wheel]
    # One platform's failed build should not hide the others' results.
    if: ${{ !cancelled() }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # Only the test of the licence notices needs Go.
      - uses: actions/setup-go@v5
        with:
          go-version: ${{ env.GO_VERSION }}
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - uses: actions/download-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: wheelhouse
      # On Linux the tests compile the stand-in themselves, and on macOS they skip it.
      - if: runner.os == 'Windows'
        uses: actions/download-artifact@v4
        with:
          name: standin-windows
          path: build/standin
      - if: runner.os == 'Windows'
        run: echo "RXDB_STANDIN=$GITHUB_WORKSPACE/build/standin" >>"$GITHUB_ENV"
      - run: python -m pip install --prefer-binary "$(echo wheelhouse/*.whl)[dev]"
      - run: pytest

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: pipx run hatchling build --target sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
