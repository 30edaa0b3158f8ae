name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/install
      - name: Build
        env:
          STUDY: ${{ vars.STUDY || 'tcga-brca' }}
        run: salmonlib build "$STUDY" --strict --out _build/book
      # Only the site: results/ has tables with a row per patient.
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/book/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
