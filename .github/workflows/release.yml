name: release

on:
  push:
    branches: [main]
    tags: ["v[0-9]*"]
  pull_request:

permissions:
  contents: read

jobs:
  archives:
    name: archives (${{ matrix.name }})
    strategy:
      matrix:
        include:
          - {name: linux-windows, runner: ubuntu-latest, targets: ""}
          - {name: macos, runner: macos-latest, targets: darwin/amd64 darwin/arm64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - name: Install macFUSE's headers
        if: runner.os == 'macOS'
        run: brew install --cask macfuse
      - name: Build
        run: go run ./internal/cmd/release ${{ matrix.targets }}
      - name: Build again from nothing, and compare
        run: |
          GOCACHE="$RUNNER_TEMP/cache" go run ./internal/cmd/release -out "$RUNNER_TEMP/again" ${{ matrix.targets }}
          diff dist/SHA256SUMS "$RUNNER_TEMP/again/SHA256SUMS"
      - name: Run the demo from the Debian package
        if: runner.os == 'Linux'
        shell: bash
        run: |
          sudo apt-get install -y ./dist/xfmount_*_amd64.deb
          xfmount demo | tee "$RUNNER_TEMP/demo"
          grep -q '^Mounted it at' "$RUNNER_TEMP/demo"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/xfmount_*

  linux:
    name: lint and tests
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - run: .ci/run

  winfsp:
    name: real mounts on Windows
    runs-on: windows-latest
    env:
      CGO_ENABLED: "0"
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - run: choco install winfsp --yes --no-progress
      - name: Make sure that it mounts, since the tests skip without a driver
        shell: bash
        run: |
          go run ./cmd/xfmount demo | tee demo.log
          grep -q '^Mounted it at' demo.log
      - run: go test -v -timeout 20m ./internal/mount ./cmd/xfmount

  publish:
    if: github.ref_type == 'tag'
    needs: [archives, linux, winfsp]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: {path: dist, merge-multiple: true}
      - name: Draft the release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum xfmount_* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
