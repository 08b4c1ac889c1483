#include "workers.h"

namespace visionops {

Workers::Workers(int threads) : TaskBoard(threads) {
  try {
    for (int worker = 1; worker < threads; ++worker) threads_.emplace_back([this, worker] { serve(worker); });
  } catch (...) {
    join();
    throw;
  }
}

void Workers::join() {
  abandon();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace visionops
