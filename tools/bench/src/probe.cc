// Prints the machine's float32 multiply-add peak in GFLOP/s and its copy bandwidth in GB/s (bytes read plus
// bytes written), on the number of threads given as the argument.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));

// Enough independent chains to hide the latency, and few enough to stay in registers.
#if defined(__aarch64__)
constexpr int kChains = 24;
#else
constexpr int kChains = 12;
#endif
constexpr long kSteps = 5'000'000;
constexpr size_t kCopyBytes = size_t{128} << 20;

void multiplyAdd(int) {
  volatile float opaque = 0.5f;
  const Vector factor = Vector{} + opaque;
  Vector sums[kChains];
  for (Vector& sum : sums) sum = Vector{} + opaque;
  for (long step = 0; step < kSteps; step++) {
#pragma GCC unroll 24
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  Vector total{};
  for (const Vector& sum : sums) total += sum;
  for (int lane = 0; lane < kLanes; lane++) opaque = total[lane];
}

template <class Work>
double bestSeconds(int threads, Work work) {
  double best = 1e9;
  for (int attempt = 0; attempt < 8; attempt++) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> pool;
    for (int index = 0; index < threads; index++) pool.emplace_back(work, index);
    for (std::thread& thread : pool) thread.join();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

int main(int, char** arguments) {
  const int threads = std::atoi(arguments[1]);
  std::vector<char> from(kCopyBytes, 1), to(kCopyBytes);
  const size_t share = kCopyBytes / threads;
  const auto copy = [&](int index) { std::memcpy(&to[index * share], &from[index * share], share); };
  const double gigaflops = 2e-9 * kLanes * kChains * kSteps * threads / bestSeconds(threads, multiplyAdd);
  std::printf("%f %f\n", gigaflops, 2e-9 * kCopyBytes / bestSeconds(threads, copy));
}
