# docs/installing.md says how to make a release, and how to turn on publishing to npm.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          # With the C runtime linked in, so that users need no Visual C++ Redistributable.
          - { os: windows-latest, target: x86_64-pc-windows-msvc, rustflags: "-C target-feature=+crt-static" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - run: git config --global core.longpaths true
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Check that the tag names the version
        run: test "v$(cargo pkgid -p carry-cli | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      # A program needs the glibc that it was linked with, or a later one. AlmaLinux 8 has 2.28, which Node needs too.
      - name: Build with an old glibc
        if: runner.os == 'Linux'
        run: |
          docker run --rm --interactive --env TARGET --volume "$(rustc --print sysroot):/rust:ro" \
            --volume "$PWD:/carry" --workdir /carry almalinux:8 bash -eu <<'END'
          dnf install --assumeyes --quiet gcc-toolset-14-gcc </dev/null
          export PATH="/rust/bin:/opt/rh/gcc-toolset-14/root/usr/bin:$PATH"
          cargo build --locked --profile dist -p carry-cli --target "$TARGET" </dev/null
          "target/$TARGET/dist/carry" --version
          END
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --profile dist -p carry-cli --target "$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: target/${{ matrix.target }}/dist/carry${{ runner.os == 'Windows' && '.exe' || '' }}
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          path: programs
      - run: release/check.py --program programs/x86_64-unknown-linux-gnu/carry
      - name: Pack
        env:
          NPM_PACKAGE: ${{ vars.NPM_PACKAGE }}
        run: |
          programs=()
          for program in programs/*/carry*; do
            programs+=("$(basename "$(dirname "$program")")=$program")
          done
          release/pack.py --out packages ${NPM_PACKAGE:+--published-as "$NPM_PACKAGE"} "${programs[@]}"
      - name: Attach the files to a release
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" packages/*

  npm:
    needs: release
    if: vars.NPM_PACKAGE != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
      # npm's trusted publishing takes this in place of a stored token.
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: gh release download "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --pattern '*.tgz' --pattern SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
      # SHA256SUMS lists the main package last, so nobody can install it before its programs are there.
      - name: Publish
        env:
          NPM_TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          sha256sum --check --ignore-missing SHA256SUMS
          grep --only-matching '[^ ]*\.tgz$' SHA256SUMS | while read -r package; do
            npm publish "./$package" --access public --tag "$NPM_TAG" </dev/null
          done
