const DEBIAN_PACKAGES =
  'clang-19 lld-19 libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32 wasi-libc';

export const INSTALL_COMPILER: string = `They need Clang 19 for wasm32-wasi. On Debian: apt-get install ${DEBIAN_PACKAGES}`;
