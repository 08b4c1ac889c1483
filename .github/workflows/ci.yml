name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    # The system that .ci/run installs for.
    container: node:20-bookworm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - name: Trust the checkout, which belongs to another user than the container's
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run

      - if: github.event_name != 'pull_request'
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends wine wine64 musl
          npm run release-check
          npm run pack -- out/packages
          tools/conformance/node_modules/.bin/esbuild tools/conformance/src/run.ts --bundle --format=esm \
            --platform=node '--external:@visionops/*' --outfile=out/packages/conformance/run.mjs
      - if: github.event_name != 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: packages
          path: out/packages
          if-no-files-found: error

  # The cross-built binaries, on their own systems.
  conformance:
    name: ${{ matrix.platform }}
    needs: linux
    if: github.event_name != 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2025 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, container: "node:20-alpine", shell: sh }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    defaults:
      run:
        shell: ${{ matrix.shell || 'bash' }}
    steps:
      - if: ${{ !matrix.container }}
        uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - run: |
          npm init --yes
          npm install --save-optional ./*.tgz ./other-platforms/*.tgz
          node conformance/run.mjs --backend cpu-native --suite operators
          node conformance/run.mjs --backend cpu-native --suite layers
