name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs a glibc as new as the one that built it. The container keeps that at 2.35, whatever the runner has.
          - { os: ubuntu-24.04, container: "buildpack-deps:jammy" }
          - { os: ubuntu-24.04-arm, container: "buildpack-deps:jammy" }
          - { os: macos-latest }
          - { os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install rustup, which the container lacks
        if: matrix.container
        run: |
          curl --proto '=https' --fail --silent --show-error --output "$RUNNER_TEMP/rustup-init.sh" https://sh.rustup.rs
          sh "$RUNNER_TEMP/rustup-init.sh" -y --profile minimal --no-modify-path
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - run: rustup update stable --no-self-update
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: scripts/package archive wheel npm
      - name: Check that the binary finds the example's attacks
        run: |
          status=0
          target/release/foretaste scan examples/poisoned/* || status=$?
          test "$status" -eq 1
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: |
            target/package/*.tar.gz*
            target/package/*.whl
            target/package/*.tgz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz* ./*.whl ./*.tgz --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
