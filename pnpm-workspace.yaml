packages:
  - packages/*
  - backends/*
  - tools/*

# The upscaler's weights are read without its TensorFlow.js peer.
autoInstallPeers: false

ignoredBuiltDependencies:
  - esbuild
  - sharp
