name: Tools
description: Installs micromamba and nvcc, which .ci/run expects to find.

runs:
  using: composite
  steps:
    - uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
        init-shell: none
    - shell: bash
      run: |
        # The checkout belongs to another user than the container's.
        git config --global --add safe.directory "$GITHUB_WORKSPACE"
        micromamba create -y -q -p /opt/cuda --override-channels -c conda-forge cuda-nvcc-impl=13.0
        echo CUDA_HOME=/opt/cuda >> "$GITHUB_ENV"
