#include "graphs.h"

#include <algorithm>

#include "tuning.h"

namespace visionops::cuda {
namespace {

// The driver copies the arguments.
struct NodeParams : CUDA_KERNEL_NODE_PARAMS {
  explicit NodeParams(const Launch& launch)
      : CUDA_KERNEL_NODE_PARAMS{}, arguments(const_cast<std::byte*>(launch.arguments.data())) {
    func = launch.function;
    gridDimX = launch.blocks;
    gridDimY = gridDimZ = 1;
    blockDimX = launch.threads;
    blockDimY = blockDimZ = 1;
    sharedMemBytes = launch.shared_bytes;
    kernelParams = &arguments;
  }
  NodeParams(const NodeParams&) = delete;

  void* arguments;
};

}  // namespace

Graph::Graph(Gpu& gpu, std::span<const Launch> launches) : gpu_(gpu) {
  try {
    gpu.call(gpu.driver.cuGraphCreate, &graph_, 0);
    for (const Launch& launch : launches) {
      const NodeParams params(launch);
      const CUgraphNode* previous = nodes_.empty() ? nullptr : &nodes_.back().handle;
      CUgraphNode node;
      gpu.call(gpu.driver.cuGraphAddKernelNode, &node, graph_, previous, previous ? 1 : 0, &params);
      nodes_.push_back({node, launch});
    }
    gpu.call(gpu.driver.cuGraphInstantiateWithFlags, &executable_, graph_, 0);
  } catch (...) {
    close();
    throw;
  }
}

// A launch that is in flight is touched neither by this nor by an update.
void Graph::close() noexcept {
  gpu_.in_context([&] {
    if (executable_) gpu_.driver.cuGraphExecDestroy.call(executable_);
    if (graph_) gpu_.driver.cuGraphDestroy.call(graph_);
  });
}

void Graph::launch(std::span<const Launch> launches) {
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].launch == launches[i]) continue;
    const NodeParams params(launches[i]);
    gpu_.call(gpu_.driver.cuGraphExecKernelNodeSetParams, executable_, nodes_[i].handle, &params);
    nodes_[i].launch = launches[i];
  }
  gpu_.call(gpu_.driver.cuGraphLaunch, executable_, gpu_.stream());
}

void Graphs::submit(const void* sequence, std::span<const Launch> launches) {
  if (launches.size() < kMinGraphLaunches || !launch_as_graph(sequence, launches)) gpu_.enqueue(launches);
}

bool Graphs::launch_as_graph(const void* sequence, std::span<const Launch> launches) {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.sequence == sequence &&
           std::ranges::equal(entry.kernels, launches, {}, {}, &Launch::function);
  });
  if (found == entries_.end()) {
    Entry& entry = entries_.emplace_front(sequence);
    for (const Launch& launch : launches) entry.kernels.push_back(launch.function);
    if (entries_.size() > kMostGraphs) entries_.pop_back();
    return false;
  }
  entries_.splice(entries_.begin(), entries_, found);
  try {
    if (!found->graph) found->graph.emplace(gpu_, launches);
    found->graph->launch(launches);
    return true;
  } catch (const Fault&) {
    if (gpu_.is_lost()) throw;
    // There was no memory for it, and plain launches need none.
    entries_.erase(found);
    return false;
  }
}

}  // namespace visionops::cuda
