name: Publish the site

on: workflow_dispatch

permissions: {}

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: make livro
        env:
          # With the commit, a notebook always installs the library that it was published with.
          DMLIB_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}@${{ github.sha }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v7
        with:
          name: github-pages
          path: _build
      - name: Put the site's notebooks on the branch from which Colab opens them
        run: |
          mkdir _build/html
          tar -xf _build/artifact.tar -C _build/html
          .ci/publish-notebooks
      - id: deploy
        uses: actions/deploy-pages@v5
