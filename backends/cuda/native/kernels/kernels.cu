// Gives every listed kernel its entry point.
#include "direct.cuh"
#include "images.cuh"
#include "implicit_gemm.cuh"
#include "primitives/copy.cuh"
#include "primitives/indexing.cuh"
#include "primitives/map.cuh"
#include "primitives/nms.cuh"
#include "primitives/scan.cuh"
#include "primitives/topk.cuh"
#include "primitives/window.cuh"
#include "roi_align.cuh"
#include "roi_pool.cuh"
#include "shifts.cuh"

namespace visionops::cuda {

template <typename K>
DEVICE void enter(const typename K::Arguments& arguments) {
  DEBUG_ASSERT(blockDim.x == K::kThreads);
  // The host never launches TF32 on a card that lacks it.
  if constexpr (!kHasTf32 && requires { requires std::is_same_v<typename K::Math, TensorCores<float>>; }) {
    __trap();
  } else {
    run(K{}, arguments);
  }
}

#define KERNEL(symbol, ...)                                                                         \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__::kThreads, __VA_ARGS__::kResidentBlocks) \
      symbol(const __grid_constant__ __VA_ARGS__::Arguments arguments) {                            \
    enter<__VA_ARGS__>(arguments);                                                                  \
  }
#include "../interface/kernels.inc"
#undef KERNEL

}  // namespace visionops::cuda
