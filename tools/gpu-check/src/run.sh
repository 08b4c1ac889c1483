#!/usr/bin/env bash
# Checks visionops on this machine's GPU, within 10 minutes. Needs no Node and no network.
#
#   run.sh [cuda] [tensor-cores] [webgpu] [sanitizer] [models] [bench]     all by default
#
# OUT          the folder for logs and tables (default: ./gpu-check-results)
# CHECK_FLAGS  more flags for the conformance suite, such as --match roiAlign
# MODEL_FLAGS  more flags for the models, such as --models resnet18:8
# BENCH_FLAGS  more flags for the benchmark, such as --filter deformable
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=${OUT:-gpu-check-results}
all="cuda tensor-cores webgpu sanitizer models bench"
parts=" ${*:-$all} "
for part in "$@"; do
  [[ $part =~ ^(${all// /|})$ ]] || { echo "There is no part '$part'." >&2; sed -n 4p "$0" >&2; exit 2; }
done
mkdir -p "$out"
: >"$out/summary.txt"
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$here/lib
export VISIONOPS_BENCH_PYTHON=${VISIONOPS_BENCH_PYTHON:-python3}
PATH=$PATH:/usr/local/cuda/bin
read -ra check_flags <<<"${CHECK_FLAGS:-}"
read -ra model_flags <<<"${MODEL_FLAGS:-}"
read -ra bench_flags <<<"${BENCH_FLAGS:-}"

wants() { [[ $parts == *" $1 "* ]]; }

# step NAME SECONDS COMMAND...
step() {
  local log=$out/$1.log started=$SECONDS verdict=passed
  timeout --kill-after=5 "$2" "${@:3}" >"$log" 2>&1 || verdict="FAILED with status $?"
  echo "$1: ${verdict/with status 124/to end in time} ($((SECONDS - started)) s)" | tee -a "$out/summary.txt"
  if [[ $verdict == passed ]]; then grep -E '^(cuda|webgpu)[ :]' "$log"; else tail -n 30 "$log"; fi
}

# sanitized NAME COMMAND...
sanitized() {
  for tool in memcheck racecheck synccheck; do
    step "$tool-$1" 180 env VISIONOPS_CUDA_GUARD=1 compute-sanitizer --tool "$tool" --error-exitcode 1 "${@:2}" &
  done
}

# Nothing here is timed, so these share the card.
for suite in operators layers; do
  check=("$here/node" "$here/conformance.mjs" --suite "$suite")
  if wants cuda; then
    step "cuda-$suite" 180 env VISIONOPS_CUDA_GUARD=1 "${check[@]}" --backend cuda "${check_flags[@]}" &
  fi
  if wants webgpu; then
    # Compiling shaders takes most of the time, on one core for each process.
    shards=$((($(nproc) + 2) / 3))
    for ((shard = 1; shard <= shards; shard++)); do
      step "webgpu-$suite-$shard" 180 "${check[@]}" --backend webgpu --runs 0.2 --shard "$shard/$shards" "${check_flags[@]}" &
    done
  fi
  if wants sanitizer; then
    sanitized "$suite" "${check[@]}" --backend cuda --runs 0.05 --match '^(golden|edge|against|layers (against|on))' \
      "${check_flags[@]}"
  fi
done
if wants tensor-cores; then
  check=("$here/node" "$here/tensor-cores.mjs")
  step cuda-tensor-cores 180 env VISIONOPS_CUDA_GUARD=1 "${check[@]}" &
  if wants sanitizer; then sanitized tensor-cores "${check[@]}"; fi
fi
wait

# Each timed step may take the time that is left, less what is kept for those after it. 10 s are for stopping one.
all_but() { echo $((590 - SECONDS - $1)); }
if wants models; then
  kept=0
  if wants bench; then kept=260; fi
  step models "$(all_but $kept)" "$here/node" "$here/bench/models.mjs" --markdown "$out/models.md" "${model_flags[@]}"
fi
if wants bench; then
  bench=("$here/node" "$here/bench/main.mjs" --backend cuda --rounds 3)
  step bench-float32 "$(all_but 60)" "${bench[@]}" --markdown "$out/float32.md" "${bench_flags[@]}"
  step bench-float16 "$(all_but 0)" "${bench[@]}" --markdown "$out/float16.md" --dtype float16 --filter '^conv2d' \
    --pass forward "${bench_flags[@]}"
fi
! grep -q FAILED "$out/summary.txt"
