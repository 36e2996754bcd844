# Tests every change on three systems. A tag such as v1.2.3 also gets a draft release with binaries.
name: CI

on:
  push:
    branches: [main]
    tags: ["v[0-9]*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: "0"
  # The `rust-version` of Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: Check format and lints, and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: cargo test --locked --no-fail-fast

  build:
    if: github.ref_type == 'tag'
    needs: test
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update --target "$TARGET"
      - name: Install musl, so that the binary runs on any Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes musl-tools
          echo "CC=musl-gcc" >> "$GITHUB_ENV"
      - name: Link the C runtime in, so that the binary needs no installer
        if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >> "$GITHUB_ENV"
      - name: Build
        run: cargo build --locked --release --target "$TARGET"
      - name: Check the version against the tag, and replay the demo
        run: |
          novel="target/$TARGET/release/novel"
          test "$("$novel" --version)" = "novel ${GITHUB_REF_NAME#v}"
          "$novel" demo target/demo
          "$novel" -C target/demo "done" --strict
      - name: Pack
        run: |
          name="novel-$GITHUB_REF_NAME-$TARGET"
          mkdir dist "$name"
          cp README.md LICENSE "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/release/novel.exe" "$name"
            7z a "dist/$name.zip" "$name"
          else
            cp "target/$TARGET/release/novel" "$name"
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/
          if-no-files-found: error

  # The only job that may write. It runs none of the repository's code.
  release:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum novel-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes novel-* SHA256SUMS
