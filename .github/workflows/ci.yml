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
  test:
    runs-on: ubuntu-24.04
    # The system that .ci/run installs for.
    container: node:20-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: .ci/run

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

  packages:
    needs: [test, binary]
    # A platform whose binary failed gets no package, and its users build from source.
    if: ${{ !cancelled() && needs.test.result == 'success' && github.event_name != 'pull_request' }}
    runs-on: ubuntu-24.04
    container: node:20-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/tools
      - run: apt-get update && apt-get install -y --no-install-recommends g++-aarch64-linux-gnu qemu-user
      - run: npm run release-check
      - run: mkdir -p out/prebuilt
      - uses: actions/download-artifact@v4
        with:
          pattern: cpu-native-*
          path: out/prebuilt
      - run: npm run pack -- out/packages --prebuilt out/prebuilt
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: out/packages
          if-no-files-found: error
