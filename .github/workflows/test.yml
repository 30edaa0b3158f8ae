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
        include:
          - {os: ubuntu-latest, lint: true}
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
        if: matrix.lint
        run: |
          ruff format --check
          ruff check
          mypy
          lint-imports
      - name: Check the workflows
        if: matrix.lint
        run: go run github.com/rhysd/actionlint/cmd/actionlint@latest
      - uses: actions/setup-node@v4
        with:
          node-version: 26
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

  # The route by make, on a machine with no compiler.
  debian:
    runs-on: ubuntu-latest
    container: python:3.14-slim
    timeout-minutes: 30
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates make
      - uses: actions/checkout@v4
      - run: make book ARGS="-p preset=quick --strict --chapters cohort,comparisons"
