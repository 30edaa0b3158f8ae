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
      - name: Check the workflows
        if: runner.os == 'Linux'
        run: go run github.com/rhysd/actionlint/cmd/actionlint@latest
      - name: Install the browser and axe-core
        run: |
          npm install --prefix _build/axe axe-core@4
          playwright install --with-deps chromium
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
