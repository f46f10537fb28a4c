name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Tests that need PyTorch or the downloaded data sets skip here. .ci/run has those too.
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # Some tests run the code of earlier releases.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint test-all

  site:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make docs
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name == 'push'
    needs: [test, site]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    concurrency: pages
    steps:
      - uses: actions/deploy-pages@v4
