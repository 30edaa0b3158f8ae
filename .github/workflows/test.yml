name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      SALMONLIB_BOOK: _build/ci
      SALMONLIB_CACHE: ${{ github.workspace }}/_build/cache
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
        with:
          extras: "[dev]"
      - name: Check style, types and layers
        if: runner.os == 'Linux'
        run: |
          ruff format --check
          ruff check
          mypy
          lint-imports
      - name: Install the browser and the checkers
        run: |
          npm install --prefix _build/axe axe-core
          playwright install --with-deps chromium
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@latest
      - name: Mirror the downloads
        run: |
          salmonlib fetch --to _build/mirror
          salmonlib fetch formats --to _build/mirror
      - name: Build the book, solutions included
        run: salmonlib build -p preset=quick --strict --out "$SALMONLIB_BOOK"
      - name: Test
        run: pytest
        env:
          SALMONLIB_MIRROR: ${{ github.workspace }}/_build/mirror
