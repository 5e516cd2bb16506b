name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: true

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
          cache: pip
      - name: Install, with PyTorch's CPU build for the LSTM
        run: |
          make .venv/.installed
          pipx run uv pip install --python .venv --torch-backend cpu torch==2.16.0 -e '.[open-data]'
      - name: Fetch the open cohorts
        # What cannot be had is named, and the book shows its stored results.
        continue-on-error: true
        run: .venv/bin/replication fetch --out "$RUNNER_TEMP/open"
      - name: Build with the paper profile, and check the stored results
        run: make verify OPEN_DATA="$RUNNER_TEMP/open"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/report  # Never _build/private

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
