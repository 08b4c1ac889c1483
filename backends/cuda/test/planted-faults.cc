// Makes the one mistake that its argument names, to show that the emulated driver notices. It prints the
// first failure's code and the first result, which should be 1.
#include <cstdio>
#include <string_view>
#include <thread>

#include "emulated-driver/wmma.h"

using namespace visionops::cuda;

namespace {

std::string_view mistake;
CUresult first_failure = CUDA_SUCCESS;

void check(CUresult result) {
  if (!first_failure) first_failure = result;
}

// Its rows are 32 bytes apart, unless that is the mistake.
void load_fragment(const __half* matrix) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> fragment;
  wmma::load_matrix_sync(fragment, matrix + (mistake == "wmma-pointer" ? 8 : 0),
                         mistake == "wmma-pitch" ? 24 : 16);
}

// Each of 64 threads fetches four values, and gives out one of those that the other warp fetched.
void swap_halves(const void* arguments) {
  float* values = *static_cast<float* const*>(arguments);
  auto* shared = static_cast<float*>(shared_memory());
  const unsigned mine = 4 * threadIdx.x;
  DEBUG_ASSERT(mistake != "false-assumption");
  load_fragment(static_cast<const __half*>(shared_memory()));
  copy_async(shared + mine, values + mine + (mistake == "misaligned"), true);
  commit_copies();
  if (mistake != "no-wait") await_copies<0>();
  if (mistake != "no-barrier" && (mistake != "divergent-barrier" || threadIdx.x > 0)) __syncthreads();
  values[mine + 4 * (mistake == "overrun")] = shared[mine ^ 128];
  if (mistake == "shared-overrun") shared[256] = 0;
}

}  // namespace

int main(int, char** words) {
  mistake = words[1];
  emulated::kernels()["swap_halves"] = {swap_halves, sizeof(CUdeviceptr), 64};
  constexpr std::size_t kBytes = 256 * sizeof(float);
  const unsigned fatbin = 0xba55ed50;
  CUcontext context;
  CUmodule module;
  CUfunction function;
  CUstream stream;
  CUdeviceptr memory;
  float *pinned, pageable[256] = {};
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadData(&module, &fatbin));
  check(cuModuleGetFunction(&function, module, "swap_halves"));
  check(cuStreamCreate(&stream, 0));
  check(cuMemAlloc(&memory, kBytes));
  check(cuMemHostAlloc(reinterpret_cast<void**>(&pinned), kBytes, 0));
  for (int i = 0; i < 256; ++i) pinned[i] = i / 128;

  if (mistake == "other-thread") std::thread([&] { check(cuStreamSynchronize(stream)); }).join();
  if (mistake == "host-read") pinned[0] = *reinterpret_cast<float*>(memory);
  if (mistake != "no-upload")
    check(cuMemcpyHtoDAsync(memory, mistake == "pageable" ? pageable : pinned, kBytes, stream));
  void* arguments[] = {&memory};
  check(cuLaunchKernel(function, mistake != "empty-grid", 1, 1, mistake == "large-block" ? 96 : 64, 1, 1,
                       mistake == "large-shared" ? 49 << 10 : kBytes, stream, arguments, nullptr));
  check(cuMemcpyDtoHAsync(pinned, memory, kBytes, stream));
  if (mistake == "early-free") check(cuMemFree(memory));
  if (mistake != "no-synchronize") check(cuStreamSynchronize(stream));
  std::printf("%d %g", first_failure, fabs(pinned[0]));
}
