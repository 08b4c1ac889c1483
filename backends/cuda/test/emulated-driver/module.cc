// The backend's own kernel sources, compiled for the CPU.
#include "wmma.h"

#include "../../native/kernels/kernels.cu"

namespace visionops::cuda {
namespace {

template <typename K, void (*Entry)(typename K::Arguments)>
constexpr emulated::Kernel kDescription{
    [](const void* arguments) { Entry(*static_cast<const K::Arguments*>(arguments)); },
    sizeof(typename K::Arguments), K::kThreads};

[[maybe_unused]] const auto& kModule = emulated::kernels() = {
#define KERNEL(symbol, ...) {#symbol, kDescription<__VA_ARGS__, symbol>},
#include "../../native/interface/kernels.inc"
};

}  // namespace
}  // namespace visionops::cuda
