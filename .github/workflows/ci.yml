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
  binary:
    name: cpu-native-${{ matrix.platform }}
    if: github.event_name != 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      VISIONOPS_CPU_ISAS: all
      CXXFLAGS: ${{ startsWith(matrix.platform, 'darwin') && '-mmacosx-version-min=11' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: runner.os == 'Windows'
        id: msys2
        uses: msys2/setup-msys2@v2
        with:
          msystem: CLANG64
          install: mingw-w64-clang-x86_64-toolchain
      - if: runner.os == 'Windows'
        run: Add-Content $env:GITHUB_PATH "${{ steps.msys2.outputs.msys2-location }}\clang64\bin"
      - run: npm run build
      - run: node --import tsx tools/conformance/src/run.ts --backend cpu-native
      - uses: actions/upload-artifact@v4
        with:
          name: cpu-native-${{ matrix.platform }}
          path: backends/cpu-native/dist/visionops.node
          if-no-files-found: error

  linux:
    needs: binary
    # A platform whose binary failed gets no package, and its users build from source.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    # The system that .ci/run installs for.
    container: node:20-bookworm
    timeout-minutes: 90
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
        uses: actions/download-artifact@v4
        with:
          pattern: cpu-native-*
          path: out/prebuilt
      - if: github.event_name != 'pull_request'
        run: |
          npm run release-check
          mkdir -p out/prebuilt
          npm run pack -- out/packages --prebuilt out/prebuilt
      - if: github.event_name != 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: packages
          path: out/packages
          if-no-files-found: error
